import { type Member, MusterError, type Scope } from "@muster/schema";
import type { Contract } from "@muster/schema/operations/contract";
import type { z } from "zod";
import type { Context } from "../store/context.ts";

export interface Caller {
  name: string;
  kind: Member["kind"];
  scope: Scope;
}

/** The context of an operation that a member called. */
export interface Call extends Context {
  actor: string;
  caller: Caller;
  /** Aborts when the server is to stop. A handler that only waits then answers with what it has. */
  draining?: AbortSignal;
}

export function requirePerson({ caller }: Call, toDoWhat: string): void {
  if (caller.kind !== "person") throw new MusterError("forbidden", `Only a person can ${toDoWhat}. Ask one.`);
}

/** A handler for each of these contracts. All but those of a GET run in a transaction. */
export type Handlers<Contracts extends Record<string, Contract>> = {
  [Name in keyof Contracts]: (
    call: Call,
    input: z.output<Contracts[Name]["input"]>,
  ) => Promise<z.output<Contracts[Name]["output"]>>;
};
