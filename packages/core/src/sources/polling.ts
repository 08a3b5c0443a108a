import { setTimeout as sleep } from "node:timers/promises";
import { pollers } from "@muster/connectors";
import { RateLimited } from "@muster/connectors/http";
import type { Page } from "@muster/connectors/poller";
import { after, MINUTE, MusterError, messageOf } from "@muster/schema";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { type PollerType, sourceTypes } from "@muster/schema/source-types";
import type { SourceRow } from "@muster/schema/tables/sources";
import { chunk } from "es-toolkit";
import { json, keepLeased } from "../legacy-sql.ts";
import { enrolMembers } from "../members/enrol.ts";
import { deliver } from "../runs/deliveries.ts";
import { startRun } from "../runs/progress.ts";
import type { Runtime } from "../runtime/context.ts";
import { type Context, transact } from "../runtime/context.ts";
import { databaseOf } from "../runtime/runtime.ts";
import { systemContext } from "../runtime/system.ts";
import { unseal } from "../secrets.ts";
import { loadTeam } from "../team.ts";
import { NO_CREDENTIAL } from "./warnings.ts";

const LOOK_EVERY = 1000;
/** Long, since reading one large calendar can hold up its renewal. */
const LEASE = "30 seconds";
const LONGEST_BACK_OFF = 15 * MINUTE;
/** A rate limit that lets this many polls in a row get nowhere is a failure. */
const WAITS_BORNE = 3;

type Outcome = Partial<Omit<SourceRow, "settings" | "cursor">>;
type Leased = SourceRow & { type: PollerType; every_seconds: number };

/** Polls each source when it is due, so that a slow one delays no other. Resolves once stopped. */
export async function pollUntil(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const underWay = new Set<Promise<unknown>>();
  while (!signal.aborted) {
    const polls = pollDueSources(runtime, signal)
      .catch((err) => runtime.log.warn({ err }, "could not poll"))
      .finally(() => underWay.delete(polls));
    underWay.add(polls);
    await sleep(LOOK_EVERY, undefined, { signal }).catch(() => {});
  }
  await Promise.all(underWay);
}

/** A source is leased to one worker at a time, and only the lease's holder can store a page. */
export async function pollDueSources(runtime: Runtime, signal: AbortSignal): Promise<void> {
  const due = await runtime.pool<Leased[]>`
    update sources set lease = gen_random_uuid(), leased_until = now() + ${LEASE}::interval
    where next_poll_at <= ${runtime.now()} and (lease is null or leased_until < now()) returning *`;
  await Promise.all(due.map((source) => pollLeased(runtime, source, signal)));
}

async function pollLeased(runtime: Runtime, source: Leased, signal: AbortSignal): Promise<void> {
  const { pool: sql } = runtime;
  using _ = keepLeased(sql, "sources", sql`lease = ${source.lease}`, "leased_until", LEASE);
  const outcome = await poll(runtime, source, signal);
  await sql`update sources set ${sql({ ...outcome, lease: null })} where lease = ${source.lease}`;
}

async function poll(runtime: Runtime, source: Leased, signal: AbortSignal): Promise<Outcome> {
  let { failures } = source;
  let secret = "";
  try {
    if (source.sealed_secret) secret = unseal(runtime, source.sealed_secret);
    else if (sourceTypes[source.type].asks) throw new MusterError("unauthorized", NO_CREDENTIAL);
    const { zone } = await databaseOf(runtime).store.team.settings();
    const own = {
      name: source.name,
      settings: source.settings as never,
      cursor: (source.cursor ?? undefined) as never,
    };
    const pagesOf = await pollers[source.type].load();
    for await (const page of pagesOf({ ...own, secret, now: runtime.now(), zone, signal })) {
      if (!(await storeIfLeased(runtime, source, page)) || signal.aborted) return {};
      if (page.parts.length) failures = 0;
    }
    const now = runtime.now();
    const next_poll_at = after(now, source.every_seconds * 1000);
    return { status: "ok", imported: true, failures: 0, last_success_at: now, next_poll_at };
  } catch (error) {
    if (signal.aborted) return {};
    // A service may quote the credential that it refuses.
    const cause = (secret ? messageOf(error).replaceAll(secret, "…") : messageOf(error)).slice(0, 500);
    runtime.log.warn({ source: source.name, cause }, "a poll failed");
    return { ...setBack(runtime, { ...source, failures }, error), last_error: cause.replaceAll("\0", "") };
  }
}

function setBack(runtime: Runtime, { failures, every_seconds }: Leased, error: unknown): Outcome {
  const now = runtime.now();
  const every = every_seconds * 1000;
  const isLimit = error instanceof RateLimited;
  const wait = isLimit ? error.wait : Math.min(every * 2 ** failures, Math.max(every, LONGEST_BACK_OFF));
  const status = isLimit && failures < WAITS_BORNE ? "waiting" : "failing";
  return { status, failures: failures + 1, last_error_at: now, next_poll_at: after(now, wait) };
}

async function storeIfLeased(
  runtime: Runtime,
  source: Leased,
  { parts, cursor, imported, alias }: Page<unknown>,
): Promise<boolean> {
  const { shared, lease } = source;
  const isStored = await transact({ ...systemContext(runtime, "sweep"), actor: source.member }, async (context) => {
    const { sql } = context;
    const { count } = await sql`update sources set cursor = ${json(sql, cursor)} where lease = ${lease}`;
    if (!count) return false;
    if (alias && !shared && !source.imported) await adoptAlias(context, source.member, alias);
    if (source.imported && !imported) await deliver(context, parts, { shared });
    else for (const some of chunk(parts, SIGNALS_IN_A_RUN)) await startRun(context, { parts: some, shared });
    return true;
  });
  if (parts.length) runtime.dispatcher.nudge();
  return isStored;
}

/** Otherwise their own work would be assigned to a stranger, and be missing from their plan. */
async function adoptAlias(context: Context, name: string, alias: string): Promise<void> {
  if (!(await loadTeam(context)).directory(alias)) await enrolMembers(context, [{ name, aliases: [alias] }]);
}
