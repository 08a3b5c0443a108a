/** Also when the first record is broken, since the others are still worth reading. */
export function isJson(head: string): boolean {
  if (/^[\s[]*(\{|\]\s*$)/.test(head) || /^\s*\[\s*(null|true|false|[\d.-]+|"[^"\n]*")\s*,[^{]*\{/.test(head))
    return true;
  const lines = head.split("\n", 5).filter((line) => line.trim());
  return lines.length > 1 && lines.filter((line) => line.startsWith('{"')).length >= lines.length / 2;
}
