import { type Instant, messageOf, scopeAllows, toInstant } from "@muster/schema";
import { send } from "@muster/schema/client";
import { type OperationName, type Output, operations } from "@muster/schema/operations/index";
import { queries, server } from "./read.ts";

const ME = ["member_me", {}];
const LINK = "#sign-in=";

/** The signed-in member. No view is shown before there is one. */
export function me(): Output<"member_me"> {
  return queries.getQueryData(ME) as Output<"member_me">;
}

export function may(name: OperationName): boolean {
  return scopeAllows(me().scope, operations[name].scope);
}

/** By the server's clock, which a demo or a replay sets to another day. */
export function now(): Instant {
  const readAt = queries.getQueryState(ME)?.dataUpdatedAt ?? Date.now();
  return toInstant(Date.parse(me().now) + Date.now() - readAt);
}

/** Trades the code in the address for a cookie, and answers with the refusal if there is one. */
export async function redeemLink(): Promise<string | undefined> {
  // A link that is pasted into an open tab loads nothing by itself.
  addEventListener("hashchange", () => location.hash.startsWith(LINK) && location.reload());
  if (!location.hash.startsWith(LINK)) return undefined;
  const body = JSON.stringify({ code: location.hash.slice(LINK.length) });
  history.replaceState(null, "", location.pathname);
  const request = { method: "POST", body, headers: { "content-type": "application/json" } };
  return send(server, "/session", request).then(() => undefined, messageOf);
}

export async function signOut(): Promise<void> {
  await send(server, "/session", { method: "DELETE" });
  location.reload();
}
