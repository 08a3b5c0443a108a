import { createHmac } from "node:crypto";
import { MusterError } from "@muster/schema";
import { type OperationName, operations } from "@muster/schema/operations/index";
import { withoutSecrets } from "@muster/schema/secret";
import { isPlainObject } from "es-toolkit";
import type { Context } from "./context.ts";
import { asSystem } from "./system.ts";

/** Takes the place of an answer that quoted a forgotten signal. The key stays, so a retry still has no effect. */
export const ERASED_ANSWER = "";

/** Keyed, since a request may hold a password that a plain hash would let someone guess. */
function fingerprintOf({ runtime }: Context, name: OperationName, input: unknown): string {
  const sorted = (_name: string, value: unknown): unknown =>
    isPlainObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHmac("sha256", runtime.settings.secretKey ?? "")
    .update(JSON.stringify([name, input], sorted))
    .digest("base64");
}

/**
 * Writes once for each key of a member's, in the call's transaction. A retry waits on the key's row until the first
 * request ends: if that committed it gets the same answer, and otherwise it takes its place.
 */
export async function onceForKey<Output>(
  call: Context,
  { key, name, input }: { key: string; name: OperationName; input: unknown },
  write: () => Promise<Output>,
): Promise<Output> {
  const { tokens } = asSystem(call).store;
  if (!/^[ -~]{1,255}$/.test(key)) {
    throw new MusterError("invalid", "An idempotency key has 1 to 255 ASCII characters. A UUID makes a good one.");
  }
  const fingerprint = fingerprintOf(call, name, input);
  const first = await tokens.takeKey(key, fingerprint, call.now);
  if (first.fingerprint !== fingerprint) {
    throw new MusterError("conflict", "This idempotency key was used for a different request. Send a new key.");
  }
  if (first.answer === ERASED_ANSWER) {
    throw new MusterError("conflict", "This request has already taken effect. Its answer was erased with a signal.");
  }
  if (first.answer !== null) return JSON.parse(first.answer) as Output;

  const output = await write();
  const answer = JSON.stringify(withoutSecrets(operations[name].output, output));
  await tokens.saveAnswer(key, answer);
  return output;
}
