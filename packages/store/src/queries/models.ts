import type { Instant } from "@muster/schema";
import { decisions, modelBreakers, modelCalls, modelReplies, modelSlots } from "@muster/schema/tables";
import { and, desc, eq, gt, gte, lt, lte, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import { columnsOf, db, ifGiven, insertInto, selectFrom } from "../builder.ts";
import { leaseEnd } from "../lease.ts";
import type { Flag, Int, Maybe, Param, Text, Time } from "../params.ts";
import { batch, command, row, rows, value } from "../statement.ts";
import { locking } from "./locks.ts";

type Filters = [before: SQL, run: SQL, agent: SQL, since: SQL, until: SQL];

function isListed(log: typeof decisions | typeof modelCalls, ...filters: Filters): SQL | undefined {
  const [before, run, agent, since, until] = filters;
  return and(
    lt(log.id, before),
    ifGiven(run, "text", eq(log.run, run)),
    ifGiven(agent, "text", eq(log.agent, agent)),
    ifGiven(since, "timestamptz", gte(log.at, since)),
    ifGiven(until, "timestamptz", lt(log.at, until)),
  );
}

const ofModel = (model: Text) => eq(modelBreakers.model, model);

export const member = {
  calls: rows(
    (limit: Int, before: Int, run: Maybe<string>, agent: Maybe<string>, since: Maybe<string>, until: Maybe<string>) =>
      selectFrom(modelCalls)
        .where(isListed(modelCalls, before, run, agent, since, until))
        .orderBy(desc(modelCalls.id))
        .limit(limit),
  ),
  decisions: rows(
    (
      task: Maybe<number>,
      limit: Int,
      before: Int,
      run: Maybe<string>,
      agent: Maybe<string>,
      since: Maybe<string>,
      until: Maybe<string>,
    ) => {
      const isOfTask = sql`task_ids && (array(select id from merges where survivor = ${task}) || ${task}::int)`;
      return db
        .select(omit(columnsOf(decisions), ["owner", "signal_ids"]))
        .from(decisions)
        .where(and(isListed(decisions, before, run, agent, since, until), ifGiven(task, "int", isOfTask)))
        .orderBy(desc(decisions.id))
        .limit(limit);
    },
  ),
  logDecisions: insertInto(decisions),
  tokensSince: value((start: Time) =>
    db.select({ tokens: sql<number>`coalesce(sum(tokens), 0)` }).from(modelCalls).where(gte(modelCalls.at, start)),
  ),
  callsByDay: rows(
    () => sql<{ date: string; calls: number; tokens: number }>`
    select to_char(at at time zone 'UTC', 'YYYY-MM-DD') as date, count(*) as calls, sum(tokens) as tokens
    from model_calls where tokens > 0 group by 1 order by 1 desc`,
  ),
  /** Why the breaker is open, if it is. */
  openBreaker: row((model: Text, now: Time) =>
    selectFrom(modelBreakers, "cause").where(and(ofModel(model), gt(modelBreakers.open_until, now))),
  ),
};

export const system = {
  logCalls: insertInto(modelCalls),
  pruneLogs: command((before: Time) => [decisions, modelCalls].map((log) => db.delete(log).where(lt(log.at, before)))),

  cachedReply: row((key: Text) =>
    db
      .select({ reply: modelReplies.reply, cutOff: modelReplies.cut_off })
      .from(modelReplies)
      .where(eq(modelReplies.key, key)),
  ),
  /** Keeps the last 10,000. */
  cacheReply: command(
    (key: Text, reply: Param<unknown>, cutOff: Flag) => sql`
    with added as (
      insert into model_replies (key, reply, cut_off) values (${key}, ${reply}::json, ${cutOff})
      on conflict (key) do nothing returning id)
    delete from model_replies where id <= (select id from added) - 10000`,
  ),

  /** Once a breaker's time is over, one caller passes as the probe, and the others wait on. */
  claimProbeIfDue: command((model: Text, now: Time, open_until: Time) =>
    db
      .update(modelBreakers)
      .set({ open_until })
      .where(and(ofModel(model), lte(modelBreakers.open_until, now))),
  ),
  closeBreaker: command((model: Text) => db.delete(modelBreakers).where(ofModel(model))),
  /** Opens the breaker until `asked`, and from the second failure in a row at least until `ifRepeated`. */
  countFailure: command((model: Text, cause: Text, asked: Param<Instant | null>, ifRepeated: Time) =>
    db
      .insert(modelBreakers)
      .values({ model, failures: 1, cause, open_until: asked })
      .onConflictDoUpdate({
        target: modelBreakers.model,
        set: {
          cause,
          failures: sql`${modelBreakers.failures} + 1`,
          open_until: sql`greatest(excluded.open_until, ${ifRepeated})`,
        },
      }),
  ),

  // Under the lock, tickets commit in the order of their numbers.
  takeTicket: batch(() => [
    locking("model"),
    sql`delete from model_slots where lease_until < now()`,
    sql<{ id: number }>`insert into model_slots (lease_until) values (${leaseEnd()}) returning id`,
  ]),
  ticketsAhead: value((id: Int) =>
    db
      .select({ count: sql<number>`count(*)` })
      .from(modelSlots)
      .where(and(lt(modelSlots.id, id), gt(modelSlots.lease_until, sql`now()`))),
  ),
  renewTicket: command((id: Int) =>
    db.update(modelSlots).set({ lease_until: leaseEnd() }).where(eq(modelSlots.id, id)),
  ),
  returnTicket: command((id: Int) => db.delete(modelSlots).where(eq(modelSlots.id, id))),
};
