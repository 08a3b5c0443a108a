/** A long text without its middle, which is mostly pasted logs. The start has the report, the end the latest comments. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = Math.round(length * (2 / 3));
  return `${text.slice(0, head)}\n\n${text.slice(head - length)}`;
}
