import { MusterError, type Scope, scopeAllows } from "@muster/schema";
import type { Contract } from "@muster/schema/operations/contract";
import type { z } from "zod";
import type { Caller, Context } from "./context.ts";

/** The context of an operation that a member called. */
export interface Call extends Context {
  actor: string;
  caller: Caller;
  /** Aborts when the server is to stop. A handler that only waits then answers with what it has. */
  draining?: AbortSignal;
}

/** Whoever follows an operation that streams. */
export interface Listener {
  tell(progress: string): void;
  /** Aborts when they have left. */
  signal?: AbortSignal;
}

/** The context of an operation that streams. It is in no transaction, and makes its one write through `commit`. */
export interface StreamingCall extends Call, Listener {
  commit<Output>(write: (call: Call) => Promise<Output>): Promise<Output>;
}

export function requireScope(caller: Caller, scope: Scope): void {
  if (scopeAllows(caller.scope, scope)) return;
  throw new MusterError("forbidden", `This needs a token with the scope "${scope}", and yours has "${caller.scope}".`);
}

export function requirePerson({ caller }: Call, toDoWhat: string): void {
  if (caller.kind !== "person") throw new MusterError("forbidden", `Only a person can ${toDoWhat}. Ask one.`);
}

/** A handler for each of these contracts. All but those of a GET or a stream run in a transaction. */
export type Handlers<Contracts extends Record<string, Contract>> = {
  [Name in keyof Contracts]: (
    call: Contracts[Name] extends { streams: true } ? StreamingCall : Call,
    input: z.output<Contracts[Name]["input"]>,
  ) => Promise<z.output<Contracts[Name]["output"]>>;
};

/** Does one part of an operation whole or not at all, and returns the refusal if there was one. */
export async function unlessRefused(
  call: Call,
  work: (call: Call) => Promise<unknown>,
): Promise<MusterError | undefined> {
  try {
    await call.store.transaction((store) => work({ ...call, store }));
    return undefined;
  } catch (error) {
    if (error instanceof MusterError) return error;
    throw error;
  }
}

export function nothingIfAbsent(error: unknown): undefined {
  if (error instanceof MusterError && error.code === "not_found") return undefined;
  throw error;
}
