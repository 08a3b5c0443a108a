import type { Urgency } from "@muster/schema";
import { mornings, tasks, webhookAttempts, webhooks } from "@muster/schema/tables";
import { and, desc, eq, lt, lte, sql } from "drizzle-orm";
import { db, ifGiven, insertInto, selectFrom, updateBy } from "../builder.ts";
import { leasing } from "../lease.ts";
import type { Int, Maybe, Text, Time } from "../params.ts";
import { command, exists, row, rows } from "../statement.ts";
import { survivorOf } from "../task-sql.ts";
import { ofTypes } from "./events.ts";

const isActive = sql`not paused and target is not null`;

const attemptsOf = (name: Text) => eq(webhookAttempts.webhook, name);

export const member = {
  all: rows(() => selectFrom(webhooks).orderBy(webhooks.name)),
  find: row((name: Text) => selectFrom(webhooks).where(eq(webhooks.name, name))),
  insertIfAbsent: insertInto(webhooks, { ifAbsent: true, returning: ["name"] }),
  update: updateBy(webhooks, "name"),
  remove: command((name: Text) => db.delete(webhooks).where(eq(webhooks.name, name))),
  attemptsBefore: rows((name: Text, id: Int, limit: Int) =>
    selectFrom(webhookAttempts, "id", "position", "type", "at", "status", "error", "ms")
      .where(and(attemptsOf(name), lt(webhookAttempts.id, id)))
      .orderBy(desc(webhookAttempts.id))
      .limit(limit),
  ),
  /** The task that a message is about, unless it was closed by then. */
  taskIfOpenAt: rows((id: Int, at: Time, urgency: Maybe<Urgency>) =>
    selectFrom(tasks, "title", "assignee").where(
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
  pruneAttempts: command((name: Text, kept: Int) => {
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
    (type: Text) => sql`select from webhooks where ${isActive} and ${ofTypes(sql`${type}::text`, webhooks.types)}`,
  ),
  markMorningIfNew: command((member: Text, date: Text) =>
    db
      .insert(mornings)
      .values({ member, date })
      .onConflictDoUpdate({ target: mornings.member, set: { date }, setWhere: lt(mornings.date, date) }),
  ),
};
