import { canonicalName, taskNumberIn } from "@muster/agents/fuse/names";
import { MusterError } from "@muster/schema";
import type { muteOperations } from "@muster/schema/operations/capture";
import type { Output } from "@muster/schema/operations/index";
import { uniqBy } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { onePage } from "../paging.ts";
import { type Call, type Handlers, requirePerson } from "../runtime/call.ts";
import { requireTask } from "../tasks/find.ts";
import { readTime, teamClock } from "../tasks/times.ts";

/** The keys by which Fuse knows an alert, or a task's alerts and keyed captures. An alert may be muted before it first fires. */
async function keysOf(call: Call, alert: string): Promise<{ key: string; alert: string }[]> {
  const number = taskNumberIn(alert.toLowerCase());
  if (number === undefined) return [{ key: canonicalName(alert), alert }];
  const { id } = await requireTask(call, number);
  const candidates = await call.store.captures.sharedCandidatesOf(id);
  const keys = candidates.flatMap(({ kind, role, source_id, marks }) => {
    const names = kind === "alert" ? [source_id, marks.series] : [role === "capture" ? marks.series : undefined];
    return names.flatMap((name) => (name ? { key: canonicalName(name), alert: source_id } : []));
  });
  if (!keys.length) throw new MusterError("invalid", `${alert} holds no alert. To put it off, snooze it.`);
  return uniqBy(keys, ({ key }) => key);
}

async function listMutes({ store, now }: Call): Promise<Output<"mute_list">> {
  return onePage(await store.captures.mutes(now));
}

export const muteHandlers: Handlers<typeof muteOperations> = {
  async mute(call, { alert, until: given }) {
    requirePerson(call, "mute an alert");
    const { store, now } = call;
    const keys = await keysOf(call, alert);
    const until = given && readTime(given, await teamClock(call));
    if (until && until <= now) throw new MusterError("invalid", "until: is in the past.");
    const ended = keys.map(({ key }) => key);
    // A sweep removes them, once it has triaged what they held back.
    await store.captures.endMutes(alert, ended, now);
    if (until) await store.captures.mute(keys.map((key) => ({ ...key, until })));
    await record(call, [{ type: until ? "alert.muted" : "alert.unmuted", data: { alert, until } }]);
    return listMutes(call);
  },

  mute_list: listMutes,
};
