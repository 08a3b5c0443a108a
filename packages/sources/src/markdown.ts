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
