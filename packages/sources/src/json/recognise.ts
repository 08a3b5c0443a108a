const OPENS_WITH_RECORD = /^[\s[]*(\{|\]\s*$)/;
const RECORD_AFTER_A_BAD_ITEM = /^\s*\[[^\]{]{1,200},\s*\{\s*"/;
const RECORD_AFTER_A_BAD_LINE = /^\s*(\S.*\r?\n){1,2}[\s[]*\{\s*"/;

/** Also when it begins with something broken, since its other records are still worth reading. */
export function isJson(head: string): boolean {
  if (OPENS_WITH_RECORD.test(head) || RECORD_AFTER_A_BAD_ITEM.test(head)) return true;
  // Notes may quote JSON too, but go on in prose.
  const lines = head.split("\n", 12).filter((line) => line.trim());
  return (
    RECORD_AFTER_A_BAD_LINE.test(head) && lines.filter((line) => /^\s*["{}[\]`]/.test(line)).length >= lines.length / 2
  );
}
