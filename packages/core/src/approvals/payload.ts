import { hash } from "node:crypto";
import { MusterError, messageOf } from "@muster/schema";
import canonicalize from "canonicalize";

export const LARGEST_KIB = 256;

/** A payload's canonical form (RFC 8785), and the hash that binds an approval to it. */
export function bindPayload(value: unknown): { payload: string; payload_hash: string } {
  const payload = canonicalFormOf(value);
  if (Buffer.byteLength(payload) > LARGEST_KIB * 1024) {
    throw new MusterError("too_large", `payload: is over ${LARGEST_KIB} KiB. Name large content by its hash.`);
  }
  JSON.parse(payload, refuseInexactNumber);
  return { payload, payload_hash: hash("sha256", payload) };
}

function canonicalFormOf(value: unknown): string {
  try {
    return canonicalize(value) as string;
  } catch (error) {
    throw new MusterError("invalid", `payload: has no canonical form. ${messageOf(error)}.`);
  }
}

/** Two long ids could round to one number, and then share an approval. */
function refuseInexactNumber(_key: string, value: unknown): unknown {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw new MusterError("invalid", `payload: a number near ${value} is too large to be exact. Send it as a string.`);
  }
  return value;
}

// Controls, format and unassigned characters, every blank but the plain space, and what fonts draw as nothing.
const INVISIBLE = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]/gu;

/** Text on one line, in which each invisible or direction-changing character is spelt out, as `\u{202e}`. */
export function reveal(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** Indented JSON. A string's later lines stand behind a bar, where they cannot pass for fields. */
export function displayOf(payload: unknown): string {
  return JSON.stringify(payload, null, 2)
    .split("\n")
    .map((line) => {
      const nextLine = `\\n\n${" ".repeat(line.length - line.trimStart().length)}  │ `;
      return reveal(line).replace(/\\./g, (escaped) => (escaped === "\\n" ? nextLine : escaped));
    })
    .join("\n");
}
