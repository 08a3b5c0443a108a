import { directoryOf } from "@muster/agents/directory";
import { enrol } from "@muster/agents/ingest/roster";
import type { Member, MemberProfile } from "@muster/schema";
import { record } from "../journal/journal.ts";
import { lock, upsertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { updateTasks } from "../tasks/update.ts";
import { loadTeam } from "../team.ts";

/** Adds or changes members, and hands them the tasks that were assigned to one of their aliases. */
export async function enrolMembers(context: Context, profiles: MemberProfile[]): Promise<Member[]> {
  const { sql } = context;
  if (!profiles.length) return [];
  await lock(sql, "members");
  const { members } = await loadTeam(context);
  const changed = enrol(members, profiles);
  if (!changed.length) return [];
  // A fusion under way read the old members, so its tasks must exist before we look for ours.
  await lock(sql, "fusion");
  await upsertRows(sql, "members", ["name"], changed);
  const isNew = (name: string): boolean => !members.some((member) => member.name === name);
  await record(
    context,
    changed.map(({ name }) => ({ type: isNew(name) ? "member.added" : "member.updated", data: { name } })),
  );

  const directory = directoryOf([...members, ...changed]);
  const names = await sql<{ assignee: string }[]>`select distinct assignee from tasks where assignee is not null`;
  const aliases = names.map(({ assignee }) => assignee).filter((name) => (directory(name) ?? name) !== name);
  await updateTasks(context, await sql<{ id: number }[]>`select id from tasks where assignee = any(${aliases})`);
  return changed;
}

/** The member with exactly this name or alias, who is added as an agent if there is none. */
export async function memberOrNewAgent(context: Context, name: string): Promise<Pick<Member, "name" | "kind">> {
  const find = (): Promise<Member[]> => context.sql<Member[]>`
    select name, kind from members where lower(${name}) in (select lower(unnest(aliases || name)))`;
  const [known] = await find();
  if (known) return known;
  const [added] = await enrolMembers(context, [{ name, kind: "agent" }]);
  return added ?? ((await find())[0] as Member);
}
