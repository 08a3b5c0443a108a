import type { Instant, Urgency } from "@muster/schema";
import { mornings, tasks, webhookAttempts, webhooks } from "@muster/schema/tables";
import { and, desc, eq, lt, lte, sql } from "drizzle-orm";
import { columnsOf, db, ifGiven, insertInto, updateBy } from "../builder.ts";
import { leasing } from "../lease.ts";
import { command, exists, type Param, row, rows } from "../statement.ts";
import { survivorOf } from "../task-sql.ts";
import { ofTypes } from "./events.ts";

const isActive = sql`not paused and target is not null`;

const attemptsOf = (name: Param<string>) => eq(webhookAttempts.webhook, name);

export const member = {
  all: rows(() => db.select().from(webhooks).orderBy(webhooks.name)),
  find: row((name: Param<string>) => db.select().from(webhooks).where(eq(webhooks.name, name))),
  insertIfAbsent: insertInto(webhooks, { ifAbsent: true, returning: ["name"] }),
  update: updateBy(webhooks, "name"),
  remove: command((name: Param<string>) => db.delete(webhooks).where(eq(webhooks.name, name))),
  attemptsBefore: rows((name: Param<string>, id: Param<number>, limit: Param<number>) =>
    db
      .select(columnsOf(webhookAttempts, "id", "position", "type", "at", "status", "error", "ms"))
      .from(webhookAttempts)
      .where(and(attemptsOf(name), lt(webhookAttempts.id, id)))
      .orderBy(desc(webhookAttempts.id))
      .limit(limit),
  ),
  /** The task that a message is about, unless it was closed by then. */
  taskIfOpenAt: rows((id: Param<number>, at: Param<Instant>, urgency: Param<Urgency | undefined>) =>
    db
      .select(columnsOf(tasks, "title", "assignee"))
      .from(tasks)
      .where(
        and(
          eq(tasks.id, survivorOf(id)),
          ifGiven(urgency, "text", eq(tasks.urgency, urgency)),
          sql`(closed_at <= ${at}) is not true`,
        ),
      ),
  ),
};

export const system = {
  ...leasing(webhooks, {
    key: webhooks.name,
    until: webhooks.leased_until,
    isDue: (now) => sql`${isActive} and (retry_at > ${now}) is not true
      and (position < (select max(position) from events where position is not null)
        or exists (select from events where position is null))`,
  }),
  logAttempts: insertInto(webhookAttempts),
  pruneAttempts: command((name: Param<string>, kept: Param<number>) => {
    const { id } = webhookAttempts;
    const lastDropped = db
      .select({ id })
      .from(webhookAttempts)
      .where(attemptsOf(name))
      .orderBy(desc(id))
      .offset(kept)
      .limit(1);
    return db.delete(webhookAttempts).where(and(attemptsOf(name), lte(id, lastDropped)));
  }),
  anyTakes: exists(
    (type: Param<string>) =>
      sql`select from webhooks where ${isActive} and ${ofTypes(sql`${type}::text`, webhooks.types)}`,
  ),
  markMorningIfNew: command((member: Param<string>, date: Param<string>) =>
    db
      .insert(mornings)
      .values({ member, date })
      .onConflictDoUpdate({ target: mornings.member, set: { date }, setWhere: lt(mornings.date, date) }),
  ),
};
