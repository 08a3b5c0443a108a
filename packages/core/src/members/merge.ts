import { requireMember } from "@muster/agents/directory";
import { type Member, MusterError } from "@muster/schema";
import { union } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { json, lock } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";
import { loadTeam } from "../team.ts";
import { enrolMembers } from "./enrol.ts";

/** Whoever has done or owns anything has a history and perhaps private mail, which must not pass to another. */
async function requireUnused({ sql }: Call, { name }: Member): Promise<void> {
  const traces = await sql`
    select from tokens where member = ${name} and use = 'bearer' union all select from sources where member = ${name}
    union all select from signals where ${name} in (owner, added_by) union all select from events where actor = ${name}
    limit 1`;
  if (traces.length) {
    throw new MusterError(
      "conflict",
      `${name} has used Muster, or has a token or a source, so stays a member of their own.`,
    );
  }
}

/** One person who is on the list twice, as when a file's roster names the store's founder. */
export async function mergeMembers(call: Call, given: { name: string; into: string }): Promise<Member> {
  const { sql } = call;
  await lock(sql, "members");
  const team = await loadTeam(call);
  const [gone, kept] = [requireMember(team, given.name), requireMember(team, given.into)];
  if (gone === kept) throw new MusterError("conflict", `"${given.name}" is already a name of ${kept.name}.`);
  if (gone.kind !== "person" || kept.kind !== "person") throw new MusterError("conflict", "Only people are merged.");
  await requireUnused(call, gone);

  await sql`delete from tokens where member = ${gone.name}`;
  await sql`delete from members where name = ${gone.name}`;
  await sql`update members set manager = nullif(${kept.name}, name) where manager = ${gone.name}`;
  if (team.settings.triage_owner === gone.name) {
    await sql`update team set settings = ${json(sql, { ...team.settings, triage_owner: kept.name })}`;
  }
  const [merged] = await enrolMembers(call, [
    {
      name: kept.name,
      aliases: [gone.name, ...gone.aliases],
      manager: [kept.manager, gone.manager].find((name) => name && name !== kept.name && name !== gone.name),
      zone: kept.zone ?? gone.zone,
      hours: kept.hours ?? gone.hours,
      skills: union(kept.skills, gone.skills),
    },
  ]);
  await sql`delete from plans where member = ${gone.name}`;
  await record(call, [{ type: "member.merged", data: { name: gone.name, into: kept.name } }]);
  return merged as Member;
}
