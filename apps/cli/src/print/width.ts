import { createRequire } from "node:module";

// These three build Unicode tables as they load, which takes a quarter of a command's time. Most text needs none.
const require = createRequire(import.meta.url);

/** Latin letters and Muster's own marks, which take one column each. */
const NARROW = /^[ -~¡-¬®-ɏ–—‘’“”…→█░]*$/;

export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  return (require("string-width") as typeof import("string-width")).default(text);
}

export function fit(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (NARROW.test(text) && width > 0) return `${text.slice(0, width - 1)}…`;
  return (require("cli-truncate") as typeof import("cli-truncate")).default(text, width);
}

export function wrap(text: string, width: number): string {
  if (!Number.isFinite(width) || (text.length <= width && NARROW.test(text))) return text;
  return (require("wrap-ansi") as typeof import("wrap-ansi")).default(text, width, { hard: true, trim: false });
}
