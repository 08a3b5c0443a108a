import type { Member, TeamSettings } from "@muster/schema";
import { members, plans, tasks, team, tokens } from "@muster/schema/tables";
import { eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import { anyOf, columnsOf, db, insertInto, selectFrom, upsertInto } from "../builder.ts";
import type { Ids, Int, Param, Text, Texts } from "../params.ts";
import { column, command, exists, one, row, rows, value, viewer } from "../statement.ts";
import { byRank } from "../task-sql.ts";

const roster = db
  .select(omit(columnsOf(members), ["position"]))
  .from(members)
  .orderBy(members.position);

/** The open tasks of the members whom `names` selects. `failures` are failed attempts in a row, summed. */
function loadsOf(names: SQL) {
  return sql<{ name: string; open: number; urgent: number; held: number; failures: number }>`
    select name, load.* from members, lateral (
      select count(*) as open, count(holder) as held, count(*) filter (where urgency in ('high', 'critical')) as urgent,
        coalesce(sum(failures), 0) as failures
      from (
        select holder, urgency, failures from tasks where assignee = name and holder is null and closed_at is null
        union all select holder, urgency, failures from tasks where status = 'in_progress' and holder = name) own) load
    where name in (${names})`;
}

export const member = {
  find: row(() => selectFrom(team)),
  settings: value(() => selectFrom(team, "settings")),
  saveSettings: command((settings: Param<TeamSettings>) => db.update(team).set({ settings })),
  /** The first member first. */
  withMembers: one(() =>
    db
      .select({ settings: team.settings, members: sql<Member[]>`(select json_agg(member) from ${roster} member)` })
      .from(team),
  ),
  saveMembers: upsertInto(members, "name"),
  findByAlias: row((alias: Text) =>
    selectFrom(members, "name", "kind").where(sql`lower(${alias}) in (select lower(unnest(aliases || name)))`),
  ),
  replaceMember: command((name: Text, successor: Text) => [
    db.delete(tokens).where(eq(tokens.member, name)),
    db.delete(members).where(eq(members.name, name)),
    db.delete(plans).where(eq(plans.member, name)),
    db
      .update(members)
      .set({ manager: sql`nullif(${successor}, name)` })
      .where(eq(members.manager, name)),
  ]),
  loads: rows(() => loadsOf(sql`select name from members`)),
  loadsOfUrgentAssignees: rows((ids: Ids) =>
    loadsOf(sql`select assignee from tasks where id = any(${ids}) and urgency in ('high', 'critical')`),
  ),
  /** Of the best-ranked tasks, the assignees who are not known to be someone else than the viewer. */
  possibleAliases: column(
    (read: Int) => sql<{ assignee: string }>`
    select assignee from (select assignee from tasks where closed_at is null order by ${byRank} limit ${read}) best
    where assignee = ${viewer} or assignee not in (select member from tokens union all select name from members where kind = 'agent')`,
  ),
};

export const system = {
  found: insertInto(team),
  /** Whoever got the store's first token. After a restore, that need not be its first member. */
  owner: row(() =>
    selectFrom(members, "name")
      .where(eq(members.kind, "person"))
      .orderBy(sql`(select min(id) from tokens where member = members.name)`, members.position)
      .limit(1),
  ),
  assignees: column(() =>
    db.selectDistinct({ assignee: sql<string>`assignee` }).from(tasks).where(isNotNull(tasks.assignee)),
  ),
  tasksAssignedTo: rows((names: Texts) => selectFrom(tasks, "id").where(anyOf(tasks.assignee, names))),
  ownsAnything: exists(
    (name: Text) => sql`
    select from reports where owner = ${name} union all select from rejects where owner = ${name}
    union all select from signals where owner = ${name} limit 1`,
  ),
  hasUsedMuster: exists(
    (name: Text) => sql`
    select from tokens where member = ${name} and use = 'bearer' union all select from sources where member = ${name}
    union all select from signals where ${name} in (owner, added_by) union all select from events where actor = ${name} limit 1`,
  ),
};
