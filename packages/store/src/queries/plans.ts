import { type LocalDate, MORE_COUNTED, READY_PLANNED, tiers } from "@muster/schema";
import { plans, signals, tasks } from "@muster/schema/tables";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, selectFrom, upsertInto } from "../builder.ts";
import type { Ids, Int, Param, Text, Texts, Time } from "../params.ts";
import { column, rows } from "../statement.ts";
import { byRank, openPrerequisites, prerequisitesOf } from "../task-sql.ts";
import { signalColumns } from "./signals.ts";

/** Of each sort of task, a plan reads no more than this. */
const READ = 200;

/** Whose tasks fall to a member, each with the order in which an index has them. */
function sharesOf(unassigned: "all" | "live" | "none", name: SQL, members: SQL): { whose: SQL; order: SQL }[] {
  // Only with the assignee first does Postgres see that its index has the tasks of nobody in rank order.
  const byAssignee = sql`assignee, ${byRank}`;
  const own = { whose: sql`assignee = ${name}`, order: byAssignee };
  const nobodys = { whose: sql`assignee is null and tier > ${tiers.live}`, order: byAssignee };
  const live = { whose: sql`tier = ${tiers.live} and (assignee = any(${members})) is not true`, order: byRank };
  return { all: [own, nobodys, live], live: [own, live], none: [own] }[unassigned];
}

/** Triage keeps one plan of each statement for all values, so there is a statement for each share of unassigned work. */
const tasksTaking = (unassigned: "all" | "live" | "none") =>
  rows(
    (
      name: Text,
      members: Texts,
      now: Time,
      dueFrom: Param<LocalDate>,
      dueBefore: Param<LocalDate>,
      planned: Ids,
      failures: Int,
    ) => {
      const shares = sharesOf(unassigned, name, members);
      const isToDo = sql`tier < ${tiers.backlog} and status = 'todo' and not probably_done
        and (start_at is null or start_at <= ${now})`;
      // One that agents keep failing at is on offer to nobody, but is still its owner's to plan.
      const isReady = sql`${isToDo} and (offered_to is not null or (failures >= ${failures}
        and holder is null and waiting_on is null and cardinality(${openPrerequisites}) = 0))`;
      const rareSorts = [
        sql`due >= ${dueFrom} and due < ${dueBefore}`,
        sql`start_at > ${now}`,
        sql`status = 'in_progress'`,
      ];
      const selections = shares.flatMap(({ whose, order }) => {
        const best = (table: SQL, sort: SQL, limit: number = READ): SQL => sql`(
          select id from ${table} where ${whose} and closed_at is null and ${sort} order by ${order} limit ${limit})`;
        return [
          best(sql`tasks`, isReady, READY_PLANNED),
          best(sql`tasks`, sql`tier < ${tiers.normal}`),
          ...rareSorts.map((sort) => best(sql`rare tasks`, sort)),
        ];
      });
      const undrawn = shares.map(
        ({ whose }) => sql`
          select from tasks where ${whose} and closed_at is null and ${isToDo} and offered_to is not null
            and id not in (select id from drawn)`,
      );
      // The rare sorts are found through their own indexes: a walk in rank order would read the whole store for a few.
      // An array hides how many are drawn, or Postgres would clear megabytes for the prerequisites that it expects.
      const drawing = sql`(
        with recursive rare as materialized (
          select id, assignee, closed_at, tier, score, opened_at, due, start_at, status from tasks
          where closed_at is null and (${sql.join(rareSorts, sql` or `)})),
        drawn (id) as (
          select unnest(${planned}::int[] || array(
            ${sql.join(selections, sql` union all `)}
            union all select id from tasks where status = 'in_progress' and holder = ${name}))
          union select unnest(${prerequisitesOf(sql`drawn.id`)}) from drawn)
        select array(select id from drawn) as ids,
          (select count(*) from (${sql.join(undrawn, sql` union all `)} limit ${MORE_COUNTED}) rest) as more) drawing`;
      return db
        .select({
          ...columnsOf(tasks, "id", "title", "status", "type", "urgency", "assignee", "due", "estimate_minutes"),
          ...columnsOf(tasks, "tier", "waiting_on", "probably_done", "opened_at", "score", "start_at", "holder"),
          blocked_by: openPrerequisites,
          more: sql<number>`more`,
        })
        .from(tasks)
        .crossJoin(drawing)
        .where(sql`id = any(ids) and closed_at is null`)
        .orderBy(byRank);
    },
  );

export const member = {
  save: upsertInto(plans, "member", "date"),
  ownTasks: tasksTaking("none"),
  ownAndLiveTasks: tasksTaking("live"),
  ownAndUnassignedTasks: tasksTaking("all"),
};

export const system = {
  find: column((name: Text, date: Param<LocalDate>) =>
    selectFrom(plans, "plan").where(and(eq(plans.member, name), eq(plans.date, date))),
  ),
  /** Everyone's events, since a private one takes the time of those who attend it. */
  calendarFrom: rows((earliest: Param<LocalDate>) =>
    db
      .select({ ...signalColumns, ...columnsOf(signals, "added_by", "owner") })
      .from(signals)
      .where(sql`kind = 'event' and not unlisted and (last_end is null or last_end >= ${earliest})`)
      .orderBy(signals.source, signals.source_id),
  ),
  holdersOrAssignees: column((ids: Ids) =>
    db.selectDistinct({ name: sql<string | null>`coalesce(holder, assignee)` }).from(tasks).where(anyOf(tasks.id, ids)),
  ),
};
