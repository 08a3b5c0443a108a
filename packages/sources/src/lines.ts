export const LINE_FEED = 10;

/** Where a record lies in a text. */
export interface Span {
  start: number;
  end: number;
}

/** Gives the line of each offset, which must be asked for in rising order. */
export function lineCounter(text: string, firstLine: number): (offset: number) => number {
  let line = firstLine;
  let nextBreak = text.indexOf("\n");
  return (offset) => {
    for (; nextBreak !== -1 && nextBreak < offset; line++) nextBreak = text.indexOf("\n", nextBreak + 1);
    return line;
  };
}

/** One character a byte: offsets in it are offsets in the bytes, and ASCII syntax reads as usual. */
export function asLatin1(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}
