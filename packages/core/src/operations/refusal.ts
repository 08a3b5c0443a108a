import { MusterError } from "@muster/schema";
import type { Transaction } from "../store/database.ts";
import type { Call } from "./call.ts";

/** Does one part of an operation whole or not at all, and returns the refusal if there was one. */
export async function unlessRefused(
  call: Call,
  work: (call: Call) => Promise<unknown>,
): Promise<MusterError | undefined> {
  try {
    await (call.sql as Transaction).savepoint((sql) => work({ ...call, sql }));
    return undefined;
  } catch (error) {
    if (error instanceof MusterError) return error;
    throw error;
  }
}
