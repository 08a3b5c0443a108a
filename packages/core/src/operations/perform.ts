import { type Interface, MusterError, parseInput } from "@muster/schema";
import { type Contract, routeOf } from "@muster/schema/operations/contract";
import { type OperationName, type Output, operations } from "@muster/schema/operations/index";
import { omit, pick } from "es-toolkit";
import { transact } from "../store/context.ts";
import { isCollision, isDatabaseFull, isOutage } from "../store/faults.ts";
import type { Store } from "../store/store.ts";
import { type Call, type Caller, type Listener, requireScope, type StreamingCall } from "./call.ts";
import { handlers } from "./handlers.ts";
import { onceForKey } from "./idempotency.ts";
import { refuseDeepNesting, storable } from "./storable.ts";

export interface Request {
  caller: Caller;
  via: Interface;
  /** A write that is sent again under this key takes effect once. */
  idempotencyKey?: string;
  draining?: Call["draining"];
  listener?: Listener;
}

/** The one way in for every interface: checks scope and input, runs the handler, and answers after the commit. */
export async function perform<Name extends OperationName>(
  store: Store,
  { caller, via, idempotencyKey: key, draining, listener = { tell() {} } }: Request,
  name: Name,
  input: object,
): Promise<Output<Name>> {
  const contract: Contract = operations[name];
  requireScope(caller, contract.scope);
  store.admission.admit(caller.name, name, input);
  const parsed = readInput(contract, input);

  const handler = handlers[name] as (call: Call, input: unknown) => Promise<Output<Name>>;
  const call: Call = { store, sql: store.pool, now: store.now(), actor: caller.name, caller, via, draining };
  if (routeOf(contract).method === "GET") return handler(call, parsed);
  const commit: StreamingCall["commit"] = async (write) => {
    const once: typeof write = (inTransaction) =>
      key === undefined
        ? write(inTransaction)
        : onceForKey(inTransaction, { key, name, input: parsed }, () => write(inTransaction));
    const output = await (contract.ownTransaction && key === undefined ? write(call) : transact(call, once));
    store.dispatcher.nudge();
    return output;
  };
  if (!contract.streams) return commit((inTransaction) => handler(inTransaction, parsed));
  const streaming: StreamingCall = { ...call, ...listener, commit };
  return handler(streaming, parsed);
}

function readInput({ input: shape, verbatim = [] }: Contract, input: object): unknown {
  const fields = input as Record<string, unknown>;
  refuseDeepNesting(fields);
  return parseInput(shape, { ...(storable(omit(fields, verbatim)) as object), ...pick(fields, verbatim) });
}

/** What a caller may be told of a failure. The cause of an unexpected one goes only to the log. */
export function refusalFor(store: Store, error: unknown): MusterError {
  if (error instanceof MusterError) return error;
  store.log.error({ err: error }, "a request failed");
  if (isDatabaseFull(error))
    return new MusterError("unavailable", "The database's disk is full. Make room on it, and try again.");
  return isOutage(error) || isCollision(error)
    ? new MusterError("unavailable", "The database is not answering. Try again shortly.")
    : new MusterError("internal", "Muster failed unexpectedly. Its log has the cause.");
}
