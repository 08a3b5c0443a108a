import { type Interface, MusterError, parseInput } from "@muster/schema";
import { type Contract, routeOf } from "@muster/schema/operations/contract";
import { type OperationName, type Output, operations } from "@muster/schema/operations/index";
import { isDatabaseFull, isDeadlock, isOutage } from "@muster/store/faults";
import { isPlainObject, omit, pick } from "es-toolkit";
import { type Call, type Listener, requireScope, type StreamingCall } from "../runtime/call.ts";
import { type Caller, type Context, type Runtime, transact } from "../runtime/context.ts";
import { onceForKey } from "../runtime/idempotency.ts";
import { asMember, byKey, systemContext } from "../runtime/system.ts";
import { handlers } from "./handlers.ts";

export interface Request {
  caller: Caller;
  via: Interface;
  /** A write that is sent again under this key takes effect once. */
  idempotencyKey?: string;
  draining?: Call["draining"];
  listener?: Listener;
}

/** The commonest of those whose queries are planned alike for any input, unless they go on from a cursor. */
const BY_KEY = new Set<OperationName>(["task_next", "task_show", "task_claim", "task_edit", "task_done"]);

/** With a store that is bound to the caller. A route that is no operation reads through this too. */
export function contextOf(runtime: Runtime, { caller, via }: Request): Context {
  return asMember(systemContext(runtime, via), caller.name);
}

/** The one way in for every interface: checks scope and input, runs the handler, and answers after the commit. */
export async function perform<Name extends OperationName>(
  runtime: Runtime,
  { caller, via, idempotencyKey: key, draining, listener = { tell() {} } }: Request,
  name: Name,
  input: object,
): Promise<Output<Name>> {
  const contract: Contract = operations[name];
  requireScope(caller, contract.scope);
  runtime.admit(caller.name, name, input);
  const parsed = readInput(contract, input);

  const handler = async (given: Call, read: unknown): Promise<Output<Name>> => {
    const isByKey = BY_KEY.has(name) && !("cursor" in input);
    return (handlers[name] as typeof handler)(isByKey ? await byKey(given) : given, read);
  };
  const call: Call = { ...contextOf(runtime, { caller, via }), actor: caller.name, caller, draining };
  if (routeOf(contract).method === "GET") return handler(call, parsed);
  const commit: StreamingCall["commit"] = async (write) => {
    const once: typeof write = (inTransaction) =>
      key === undefined
        ? write(inTransaction)
        : onceForKey(inTransaction, { key, name, input: parsed }, () => write(inTransaction));
    const output = await (contract.ownTransaction && key === undefined ? write(call) : transact(call, once));
    runtime.dispatcher.nudge();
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
export function refusalFor(runtime: Runtime, error: unknown): MusterError {
  if (error instanceof MusterError) return error;
  runtime.log.error({ err: error }, "a request failed");
  if (isDatabaseFull(error))
    return new MusterError("unavailable", "The database's disk is full. Make room on it, and try again.");
  return isOutage(error) || isDeadlock(error)
    ? new MusterError("unavailable", "The database is not answering. Try again shortly.")
    : new MusterError("internal", "Muster failed unexpectedly. Its log has the cause.");
}

export const DEEPEST = 64;

function refuseDeepNesting(value: unknown, depth = 0): void {
  if (depth > DEEPEST) throw new MusterError("invalid", `The request is nested more than ${DEEPEST} levels deep.`);
  if (typeof value !== "object" || value === null) return;
  for (const item of Object.values(value)) if (typeof item !== "string") refuseDeepNesting(item, depth + 1);
}

/** Input with the characters replaced that Postgres cannot hold. */
function storable(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed().replaceAll("\0", "\ufffd");
  if (Array.isArray(value)) return value.map(storable);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [storable(key), storable(item)]));
}
