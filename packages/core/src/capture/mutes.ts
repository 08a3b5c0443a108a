import { canonicalName, taskNumberIn } from "@muster/agents/fuse/names";
import { type Candidate, MusterError } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { muteOperations } from "@muster/schema/operations/mutes";
import { uniqBy } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { upsertRows } from "../legacy-sql.ts";
import { onePage } from "../paging.ts";
import { type Call, type Handlers, requirePerson } from "../runtime/call.ts";
import { requireTask } from "../tasks/find.ts";
import { readTime, teamClock } from "../tasks/times.ts";

/** The keys by which Fuse knows an alert, or a task's alerts and keyed captures. An alert may be muted before it first fires. */
async function keysOf(call: Call, alert: string): Promise<{ key: string; alert: string }[]> {
  const number = taskNumberIn(alert.toLowerCase());
  if (number === undefined) return [{ key: canonicalName(alert), alert }];
  const { id } = await requireTask(call, number);
  const rows = await call.sql<
    { data: Candidate }[]
  >`select data from candidates where task_id = ${id} and owner is null`;
  const keys = rows.flatMap(({ data: { kind, role, source_id, marks } }) => {
    const names = kind === "alert" ? [source_id, marks.series] : [role === "capture" ? marks.series : undefined];
    return names.flatMap((name) => (name ? { key: canonicalName(name), alert: source_id } : []));
  });
  if (!keys.length) throw new MusterError("invalid", `${alert} holds no alert. To put it off, snooze it.`);
  return uniqBy(keys, ({ key }) => key);
}

async function listMutes({ sql, now }: Call): Promise<Output<"mute_list">> {
  return onePage(
    await sql<{ alert: string; until: string }[]>`
    select alert, max(until) as until from mutes where until > ${now} group by alert order by 2, 1`,
  );
}

export const muteHandlers: Handlers<typeof muteOperations> = {
  async mute(call, { alert, until: given }) {
    requirePerson(call, "mute an alert");
    const { sql, now } = call;
    const keys = await keysOf(call, alert);
    const until = given && readTime(given, await teamClock(call));
    if (until && until <= now) throw new MusterError("invalid", "until: is in the past.");
    // A sweep removes them, once it has triaged what they held back.
    await sql`update mutes set until = ${now} where alert = ${alert} or key = any(${keys.map(({ key }) => key)})`;
    if (until)
      await upsertRows(
        sql,
        "mutes",
        ["key"],
        keys.map((key) => ({ ...key, until })),
      );
    await record(call, [{ type: until ? "alert.muted" : "alert.unmuted", data: { alert, until } }]);
    return listMutes(call);
  },

  mute_list: listMutes,
};
