import { pollers } from "@muster/connectors";
import { RateLimited } from "@muster/connectors/http";
import type { Page } from "@muster/connectors/poller";
import { after, backOff, MINUTE, MusterError, messageOf } from "@muster/schema";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { type PollerType, sourceTypes } from "@muster/schema/source-types";
import type { SourceRow } from "@muster/schema/tables";
import { NO_CREDENTIAL } from "@muster/store/backup/policies";
import { chunk } from "es-toolkit";
import type { Job, JobKind } from "../jobs.ts";
import { enrolMembers } from "../members/enrol.ts";
import { deliver } from "../runs/deliveries.ts";
import { startRun } from "../runs/progress.ts";
import { type Context, type Runtime, transact } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { unseal } from "../secrets.ts";
import { loadTeam } from "../team.ts";

const LONGEST_BACK_OFF = 15 * MINUTE;
/** A rate limit that lets this many polls in a row get nowhere is a failure. */
const MOST_WAITS = 3;
const SUCCEEDED = { status: "ok", imported: true, failures: 0 } as const;

/** Polls a source that is due. Only the holder of its lease can store a page. */
export const pollJob: JobKind<SourceRow> = { queue: "polls", topic: (store) => store.sources, run: poll };

async function poll(source: SourceRow, { runtime, lease, stopping: signal }: Job): Promise<void> {
  const { store } = systemContext(runtime, "sweep");
  const [type, every] = [source.type as PollerType, Number(source.every_seconds) * 1000];
  let { failures } = source;
  let secret = "";
  try {
    if (source.sealed_secret) secret = unseal(runtime, source.sealed_secret);
    else if (sourceTypes[type].asks) throw new MusterError("unauthorized", NO_CREDENTIAL);
    const { zone } = await store.team.settings();
    const own = {
      name: source.name,
      settings: source.settings as never,
      cursor: (source.cursor ?? undefined) as never,
    };
    const pagesOf = await pollers[type].load();
    for await (const page of pagesOf({ ...own, secret, now: runtime.now(), zone, signal })) {
      if (!(await storeIfLeased(runtime, source, lease, page)) || signal.aborted) return;
      if (page.parts.length) failures = 0;
    }
    const now = runtime.now();
    await store.sources.saveIfLeased([{ lease, ...SUCCEEDED, last_success_at: now, next_poll_at: after(now, every) }]);
  } catch (error) {
    if (signal.aborted) return;
    // A service may quote the credential that it refuses.
    const cause = (secret ? messageOf(error).replaceAll(secret, "…") : messageOf(error)).slice(0, 500);
    runtime.log.warn({ source: source.name, cause }, "a poll failed");
    const now = runtime.now();
    const isLimit = error instanceof RateLimited;
    const status = isLimit && failures < MOST_WAITS ? "waiting" : "failing";
    const wait = isLimit
      ? error.wait
      : backOff(failures + 1, { first: every, longest: Math.max(every, LONGEST_BACK_OFF) });
    const failed = { failures: failures + 1, last_error: cause.replaceAll("\0", ""), last_error_at: now };
    await store.sources.saveIfLeased([{ lease, status, ...failed, next_poll_at: after(now, wait) }]);
  }
}

async function storeIfLeased(
  runtime: Runtime,
  source: SourceRow,
  lease: string,
  { parts, cursor, imported, alias }: Page<unknown>,
): Promise<boolean> {
  const { shared, id: brought_by } = source;
  const isStored = await transact({ ...systemContext(runtime, "sweep"), actor: source.member }, async (context) => {
    if (!(await context.store.sources.saveCursorIfLeased(lease, cursor))) return false;
    if (alias && !shared && !source.imported) await adoptAlias(context, source.member, alias);
    if (source.imported && !imported) await deliver(context, parts, { shared, brought_by });
    else
      for (const some of chunk(parts, SIGNALS_IN_A_RUN)) await startRun(context, { parts: some, shared, brought_by });
    return true;
  });
  if (parts.length) runtime.dispatcher.nudge();
  return isStored;
}

/** Otherwise their own work would be assigned to a stranger, and be missing from their plan. */
async function adoptAlias(context: Context, name: string, alias: string): Promise<void> {
  if (!(await loadTeam(context)).directory(alias)) await enrolMembers(context, [{ name, aliases: [alias] }]);
}
