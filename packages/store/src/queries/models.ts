import type { Instant } from "@muster/schema";
import { decisions, modelBreakers, modelCalls, modelReplies, modelSlots } from "@muster/schema/tables";
import { and, desc, eq, gt, gte, lt, lte, type SQL, sql } from "drizzle-orm";
import { omit } from "es-toolkit";
import { columnsOf, db, ifGiven, insertInto } from "../builder.ts";
import { leaseEnd } from "../lease.ts";
import { batch, command, type Param, row, rows, value } from "../statement.ts";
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

type Count = Param<number>;
type Id = Param<number | undefined>;
type Given = Param<string | undefined>;

const ofModel = (model: Param<string>) => eq(modelBreakers.model, model);

export const member = {
  calls: rows((limit: Count, before: Count, run: Given, agent: Given, since: Given, until: Given) =>
    db
      .select()
      .from(modelCalls)
      .where(isListed(modelCalls, before, run, agent, since, until))
      .orderBy(desc(modelCalls.id))
      .limit(limit),
  ),
  decisions: rows((task: Id, limit: Count, before: Count, run: Given, agent: Given, since: Given, until: Given) => {
    const isOfTask = sql`task_ids && (array(select id from merges where survivor = ${task}) || ${task}::int)`;
    return db
      .select(omit(columnsOf(decisions), ["owner", "signal_ids"]))
      .from(decisions)
      .where(and(isListed(decisions, before, run, agent, since, until), ifGiven(task, "int", isOfTask)))
      .orderBy(desc(decisions.id))
      .limit(limit);
  }),
  logDecisions: insertInto(decisions),
  tokensSince: value((start: Param<Instant>) =>
    db.select({ tokens: sql<number>`coalesce(sum(tokens), 0)` }).from(modelCalls).where(gte(modelCalls.at, start)),
  ),
  /** Why the breaker is open, if it is. */
  openBreaker: row((model: Param<string>, now: Param<Instant>) =>
    db
      .select(columnsOf(modelBreakers, "cause"))
      .from(modelBreakers)
      .where(and(ofModel(model), gt(modelBreakers.open_until, now))),
  ),
};

export const system = {
  logCalls: insertInto(modelCalls),
  pruneLogs: command((before: Param<Instant>) =>
    [decisions, modelCalls].map((log) => db.delete(log).where(lt(log.at, before))),
  ),

  cachedReply: row((key: Param<string>) =>
    db
      .select({ reply: modelReplies.reply, cutOff: modelReplies.cut_off })
      .from(modelReplies)
      .where(eq(modelReplies.key, key)),
  ),
  /** Keeps the last 10,000. */
  cacheReply: command(
    (key: Param<string>, reply: Param<unknown>, cutOff: Param<boolean>) => sql`
    with added as (
      insert into model_replies (key, reply, cut_off) values (${key}, ${reply}::json, ${cutOff})
      on conflict (key) do nothing returning id)
    delete from model_replies where id <= (select id from added) - 10000`,
  ),

  /** Once a breaker's time is over, one caller passes as the probe, and the others wait on. */
  claimProbeIfDue: command((model: Param<string>, now: Param<Instant>, open_until: Param<Instant>) =>
    db
      .update(modelBreakers)
      .set({ open_until })
      .where(and(ofModel(model), lte(modelBreakers.open_until, now))),
  ),
  closeBreaker: command((model: Param<string>) => db.delete(modelBreakers).where(ofModel(model))),
  /** Opens the breaker until `asked`, and from the second failure in a row at least until `ifRepeated`. */
  countFailure: command(
    (model: Param<string>, cause: Param<string>, asked: Param<Instant | null>, ifRepeated: Param<Instant>) =>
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
  ticketsAhead: value((id: Param<number>) =>
    db
      .select({ count: sql<number>`count(*)` })
      .from(modelSlots)
      .where(and(lt(modelSlots.id, id), gt(modelSlots.lease_until, sql`now()`))),
  ),
  renewTicket: command((id: Param<number>) =>
    db.update(modelSlots).set({ lease_until: leaseEnd() }).where(eq(modelSlots.id, id)),
  ),
  returnTicket: command((id: Param<number>) => db.delete(modelSlots).where(eq(modelSlots.id, id))),
};
