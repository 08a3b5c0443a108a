import { requireMember } from "@muster/agents/directory";
import { MusterError, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { DeedRow } from "@muster/schema/tables/undo";
import { loadTeam } from "../members/team.ts";
import { type Call, requirePerson } from "../operations/call.ts";
import { unlessRefused } from "../operations/refusal.ts";
import { lock } from "../store/locks.ts";
import { readTime } from "../tasks/times.ts";
import { describe, reverse } from "./reverse.ts";

function lastStep({ sql, actor }: Call): Promise<DeedRow[]> {
  return sql<DeedRow[]>`
    select * from deeds where actor = ${actor}
      and (at, step) = (select at, step from deeds where actor = ${actor} order by at desc, id desc limit 1)
    order by id desc`;
}

async function deedsSince(call: Call, name: string, since: string): Promise<DeedRow[]> {
  const team = await loadTeam(call);
  const member = requireMember(team, name);
  if (member.name !== call.actor) {
    requirePerson(call, "take back what another did");
    if (member.kind !== "agent")
      throw new MusterError("forbidden", `${member.name} is a person, and can undo for themselves.`);
  }
  const from = readTime(since, { now: call.now, zone: team.settings.zone }, "back");
  return call.sql<DeedRow[]>`select * from deeds where actor = ${member.name} and at >= ${from} order by id desc`;
}

/** Each deed is tried once, the latest first, so that another undo goes further back. */
export async function undo(call: Call, { actor, since }: Parsed<"undo">): Promise<Output<"undo">> {
  const { sql } = call;
  if (actor && !since) throw new MusterError("invalid", "since: say from when, such as 2h, to undo what another did.");
  await lock(sql, "fusion");
  const deeds = await (since ? deedsSince(call, actor ?? call.actor, since) : lastStep(call));
  const outcome: Output<"undo"> = { undone: [], kept: [] };
  for (const row of deeds) {
    const refusal = await unlessRefused(call, (part) => reverse(part, row));
    const entry = { task_id: taskKey(row.task_id), what: describe(row.deed) };
    // Neither a claim that is over nor a task that the caller cannot see is worth a line.
    if (refusal && (refusal.code === "not_found" || (since && row.deed.did === "claim"))) continue;
    if (!refusal) outcome.undone.push(entry);
    else outcome.kept.push({ ...entry, why: refusal.message });
  }
  // An undo is no deed of its own.
  await sql`
    delete from deeds where id = any(${deeds.map(({ id }) => id)}::bigint[])
      or (actor = ${call.actor} and at = ${call.now} and step = pg_current_xact_id()::text::bigint)`;
  return outcome;
}
