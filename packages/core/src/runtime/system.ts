import type { Interface } from "@muster/schema";
import { boundTo, unrestricted } from "@muster/store/database";
import type { Context, Runtime, SystemContext } from "./context.ts";
import { databaseOf } from "./runtime.ts";

// The ways to another store than a member's own. The linter keeps them from code that serves a member's request.

export function systemContext(runtime: Runtime, via: Interface, pool: "store" | "keyed" = "store"): SystemContext {
  return { runtime, store: databaseOf(runtime)[pool], now: runtime.now(), actor: null, via };
}

/** For the steps of triage that a member's write sets off. They must hand back nothing that the member may not see. */
export function asSystem(context: Context): SystemContext {
  return { ...context, store: unrestricted(context.store) };
}

/** In the same transaction, as this member, or as the whole team. */
export function asMember(context: Context, actor: string | null): Context {
  return { ...context, actor, store: boundTo(context.store, actor) };
}

/** For work that finds all its rows by key. Planning a member's query costs several times what running it does. */
export async function byKey<Given extends Context>(context: Given): Promise<Omit<Given, "store"> & Context> {
  const { runtime, store, actor } = context;
  if (!store.isInTransaction) return { ...context, store: boundTo(databaseOf(runtime).keyed, actor) };
  await store.upkeep.cachePlans();
  return context;
}
