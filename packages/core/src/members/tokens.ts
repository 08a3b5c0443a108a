import { randomBytes } from "node:crypto";
import { after, DAY, type Interface, MusterError, memberName, type Scope } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { tokens } from "@muster/schema/tables";
import { record } from "../journal/journal.ts";
import { type Caller, type Context, type Runtime, transact } from "../runtime/context.ts";
import { asMember, asSystem, systemContext } from "../runtime/system.ts";
import { hashToken } from "../secrets.ts";
import { publicUrlOf } from "../settings.ts";
import { memberOrNewAgent } from "./enrol.ts";

type NewToken = typeof tokens.$inferInsert;
type TokenInfo = Output<"token_revoke">;

export async function insertToken(
  { store, now }: Pick<Context, "store" | "now">,
  fields: Pick<NewToken, "name" | "member" | "scope"> & Partial<Pick<NewToken, "use" | "expires_at" | "made_with">>,
): Promise<TokenInfo & { token: string }> {
  const token = `mu_${randomBytes(32).toString("base64url")}`;
  const [info] = await store.tokens.insert([{ use: "bearer", ...fields, created_at: now, hash: hashToken(token) }]);
  return { ...(info as TokenInfo), token };
}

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

const LINK_LIFE = 7 * DAY;
export const SESSION_LIFE = 30 * DAY;

export async function createSignInUrl(
  call: Context & { caller: Caller },
  member: string,
  scope: Scope,
): Promise<string> {
  const link = { use: "sign_in", made_with: call.caller.tokens ?? [], expires_at: after(call.now, LINK_LIFE) } as const;
  const { token } = await insertToken(call, { name: "sign-in link", member, scope, ...link });
  // In the fragment, the code reaches no log, and a chat's link preview cannot use it up.
  return `${publicUrlOf(call.runtime.settings)}/#sign-in=${token}`;
}

/** Uses up a link's code, and returns the token of the browser's session. */
export function redeemSignIn(runtime: Runtime, code: string): Promise<string> {
  return transact(systemContext(runtime, "web"), async (context) => {
    const { store, now } = context;
    await store.locks.tokens();
    const link = await store.tokens.takeLinkIfValid(hashToken(code), now);
    if (!link)
      throw new MusterError(
        "unauthorized",
        'This link is used or expired, or was revoked. "muster open" makes a new one.',
      );
    const expires_at = after(now, SESSION_LIFE);
    const { id, token } = await insertToken(context, { name: "browser", ...link, expires_at });
    const { member, scope } = link;
    await record({ ...context, actor: member }, [{ type: "token.created", data: { id, member, scope } }]);
    return token;
  });
}

export async function endSession(runtime: Runtime, token: string): Promise<void> {
  await systemContext(runtime, "web").store.tokens.endSession(hashToken(token));
}

/** Ends a token, session or link, and the links and sessions that were made with it. */
export async function revokeToken(context: Context, id: number): Promise<TokenInfo> {
  const { store, now } = context;
  await store.locks.tokens();
  const [wayIn, another] = await store.tokens.waysIn();
  if (wayIn?.id === id && !another) {
    throw new MusterError(
      "conflict",
      `This is the last admin token that a person holds, so nobody could manage the team without it. First make the next one: muster token create admin --scope admin --member ${JSON.stringify(wayIn.member)}`,
    );
  }
  const token = (await store.tokens.revoke(id, now)).find((revoked) => revoked.id === id);
  if (!token) throw new MusterError("not_found", `There is no token ${id}. "muster token list" shows them all.`);

  await record(context, [{ type: "token.revoked", data: { id, member: token.member } }]);
  return token;
}

/** An admin must be able to let a person back in, but cannot open their private mail unseen. */
export async function noteGrant(context: Context, name: string, what: string): Promise<void> {
  if (await asSystem(context).store.team.ownsAnything(name))
    await record(context, [{ type: "access.granted", owner: name, data: { what } }]);
}
