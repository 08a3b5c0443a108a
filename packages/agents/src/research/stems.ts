import { words } from "../language/words.ts";

/** Such as db-2 or SHOP-17, whose parts mean nothing apart. */
export const NUMBERED = /(?<![\p{L}\p{N}])\p{L}{1,20}-\p{N}{1,12}(?![\p{L}\p{N}])/gu;

/** The words by which a question and a passage are compared.  */
export function stemsOf(text: string): string[] {
  const numbered = text.toLowerCase().match(NUMBERED) ?? [];
  const plain = words(text.replace(NUMBERED, (name) => name.replace(/-.*/, "")).replace(/\b(log|sign) in\b/gi, "$1in"));
  return [...numbered, ...plain];
}
