import type { Format } from "./format.ts";
import { decode } from "./intake.ts";

const HEAD_BYTES = 16_384;

/** The first that recognises a file reads it. Each loads its parser only then. */
const formats: Format[] = [
  { name: "muster", recognises: () => false, load: () => import("./own/read.ts") },
  { name: "json", recognises: (head) => /^[\s[]*(\{|\]\s*$)/.test(head), load: () => import("./json/read.ts") },
];

export function formatOf(bytes: Uint8Array, hinted?: string): Format | undefined {
  if (hinted) return formats.find(({ name }) => name === hinted);
  const head = decode(bytes.subarray(0, HEAD_BYTES));
  return formats.find((format) => format.recognises(head));
}
