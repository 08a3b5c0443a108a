const CODE_LINE =
  /[;{}]$|^(import|from|def|class|function|const|package|#include|#!)\b.*[.(;"'=/]|^[\w.-]+ ?=|^\s*[a-z_][\w-]*:( \S+)?$/;
const LOG_LINE = /^\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d/;

export function isTranscript(head: string): boolean {
  return /^\s*(WEBVTT|(\d+\s+)?\d+:\d\d:\d\d[.,]\d+ --> )/.test(head);
}

/** Text that a person wrote to be read: no binary file, web page, program, settings or log. */
export function isProse(head: string): boolean {
  if (/^\s*(<(?!!--)|%PDF|\{\\rtf|#!|BEGIN:V|\[\s*("[^"\n]*"|\d+)\s*,)/.test(head)) return false;
  const odd = head.match(/[^\P{Cc}\t\n\r\f]|\uFFFD/gu)?.length ?? 0;
  const letters = head.match(/\p{L}/gu)?.length ?? 0;
  if (odd > 2 + head.length / 20 || letters < head.replace(/[\s|-]/g, "").length * 0.4 || letters === 0) return false;
  const lines = head
    .replace(/```[\s\S]*?(```|$)/g, "")
    .split(/\r?\n/)
    .filter((line) => line.trim());
  return (
    lines.filter((line) => line.length < 500 && (CODE_LINE.test(line) || LOG_LINE.test(line))).length <=
    lines.length / 3
  );
}
