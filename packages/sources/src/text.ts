type Piece = string | false | undefined;

/** Those of the pieces that are there, a blank line apart. */
export function paragraphs(...pieces: Piece[]): string {
  return pieces.filter(Boolean).join("\n\n");
}

/** A line `Name: value` for each value that is there. */
export function facts(values: Record<string, Piece>): string {
  return Object.entries(values)
    .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
    .join("\n");
}

/** A list under its heading, or nothing if it is empty. */
export function bullets(heading: string, items: string[]): string {
  return items.length === 0 ? "" : [heading, ...items.map((item) => `- ${item}`)].join("\n");
}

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
