import { type Interface, MusterError, memberName } from "@muster/schema";
import type { Caller } from "../runtime/call.ts";
import type { Runtime } from "../runtime/context.ts";
import { transact } from "../runtime/context.ts";
import { asMember, systemContext } from "../runtime/system.ts";
import { memberOrNewAgent } from "./enrol.ts";

export interface Credentials {
  token?: string;
  /** An agent whom an admin's token stands in for. */
  actor?: string;
  via: Interface;
}

export async function authenticate(runtime: Runtime, { token, actor, via }: Credentials): Promise<Caller> {
  if (!token) throw new MusterError("unauthorized", 'Send a token, as "Authorization: Bearer TOKEN".');

  const caller = await runtime.callerOf(token);
  if (!caller)
    throw new MusterError(
      "unauthorized",
      'This token is unknown, expired or revoked. Ask an admin for one, or run "muster up" if you run Muster here.',
    );
  if (!actor || (actor === caller.name && caller.kind === "agent")) return caller;

  if (caller.scope !== "admin") {
    throw new MusterError("forbidden", `This token acts only as ${caller.name}. Use a token of ${actor}'s own.`);
  }
  const name = memberName.safeParse(actor).data;
  if (!name) throw new MusterError("invalid", "An actor's name has 1 to 100 characters.");
  const context = asMember(systemContext(runtime, via), caller.name);
  const agent = await transact(context, (inTransaction) => memberOrNewAgent(inTransaction, name));
  if (agent.kind !== "agent")
    throw new MusterError("forbidden", `${agent.name} is a person. Only an agent can be the actor.`);
  return { name: agent.name, kind: "agent", scope: "write" };
}
