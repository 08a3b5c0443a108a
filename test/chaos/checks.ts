import type { Runtime } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { auditTasks, rankTasks } from "@muster/core/tasks/judge";
import { storeOn } from "@muster/store/store";
import { chunk } from "es-toolkit";
import type postgres from "postgres";
import { poolOf } from "../support/sql.ts";
import type { Receiver } from "./receiver.ts";
import type { Ledger } from "./traffic.ts";

export interface Evidence {
  runtime: Runtime;
  ledger: Ledger;
  receiver: Receiver;
}

/** Gives whatever breaks its rule. What it writes is rolled back. */
const JSON_TYPE = 114;

type Check = (sql: postgres.TransactionSql, evidence: Evidence) => Promise<object[]>;

export const checks = {
  "every issue is stored once, in its newest version, and is one task of that title": (sql, { ledger }) => {
    const issues = [...ledger.issues].map(([id, { title }]) => ({ id, title }));
    return sql`
      select sent.id, source_id, sent.title, array_agg(tasks.title) as tasks
      from json_to_recordset(${sql.typed(issues, JSON_TYPE)}) sent (id text, title text)
      full join (select * from signals where kind = 'issue') stored on source_id = sent.id
      left join candidates on signal_id = stored.id left join tasks on tasks.id = task_id
      group by 1, 2, 3 having count(*) > 1 or every(stored.title = sent.title and tasks.title = sent.title) is not true`;
  },

  "every capture and added task is stored once, and is in one task": (sql, { ledger }) => {
    const texts = [...ledger.notes, ...[...ledger.occurrences.keys()].map((key) => `Volume ${key} is full`)];
    return sql`
      select text, said, count(tasks.id) as tasks from unnest(${texts}::text[]) text
      full join (select id, title || body as said from signals where kind = 'note') stored on said = text
      left join candidates on signal_id = stored.id left join tasks on tasks.id = task_id
      group by 1, 2 having text is null or count(*) > 1 or count(tasks.id) <> 1`;
  },

  "every capture under a key is counted once": (sql, { ledger }) => sql`
    select key, client_key, value as sent, occurrences
    from json_each_text(${sql.typed(Object.fromEntries(ledger.occurrences), JSON_TYPE)}) full join captures on client_key = key
    where value::int is distinct from occurrences`,

  // A second copy of a signal would leave no other trace, since Ingest drops it as a duplicate.
  "runs took in as many signals as were acknowledged, and set none aside": (sql, { ledger }) => sql`
    select * from (select
      ${ledger.delivered}::int as sent, (select sum((counts ->> 'signals')::int) from tallies) as ingested,
      ${ledger.runs.length}::int as runs_sent, (select count(*) from runs where mode = 'incremental') as runs,
      (select min(cause) from rejects) as set_aside) totals
    where (sent, runs_sent, set_aside) is distinct from (ingested, runs, null)`,

  "no task is empty, or holds two issues": (sql) => sql`
    select tasks.id, count(signals.id) as signals from tasks
    left join candidates on task_id = tasks.id left join signals on signals.id = signal_id
    group by 1 having count(signals.id) = 0 or count(*) filter (where source = 'tracker') > 1`,

  "no task was held twice: each that was claimed was claimed and closed once, by that agent": (sql, { ledger }) => sql`
    with acknowledged as (
      select task, agent, type from json_to_recordset(${sql.typed(ledger.claims, JSON_TYPE)}) claims (task text, agent text),
        unnest(array['task.claimed', 'task.done']) type),
    journaled as (
      select 'MU-' || task_id as task, actor as agent, type from events where type in ('task.claimed', 'task.done'))
    select task, type, array_agg(acknowledged.agent) as acknowledged, array_agg(journaled.agent) as journaled
    from acknowledged full join journaled using (task, type)
    group by 1, 2 having count(*) > 1 or every(acknowledged.agent = journaled.agent) is not true`,

  "every run completed once, and left nothing behind": (sql) => sql`
    select 'run' as left_behind, id as run, status || coalesce(': ' || error, '') as state from runs
    left join (select data ->> 'run_id' as key, count(*) as ends from events where type = 'run.completed' group by 1) ended
      on split_part(key, '-', 2)::int = id
    where status <> 'completed' or ends is distinct from 1
    union all select 'delivery', run_id, null from deliveries
    union all select 'extraction', run_id, null from extractions
    union all select 'stale mark', run_id, null from stale`,

  "the journal has no gap": (sql) => sql`
    select count(*) as events, max(position) as last from events having count(*) <> max(position)`,

  "replaying the journal gives each task's state": (sql) => {
    const replayed = (field: string) => sql`
      (array_agg(coalesce(data #> array['changes', ${field}, 'to'], data -> ${field}::text) #>> '{}' order by id desc)
        filter (where type = 'task.created' or data -> 'changes' -> ${field}::text is not null))[1]`;
    return sql`
      select id, task_id, to_json(journal) as journal, json_build_array(version, title, status, urgency, holder) as state
      from tasks full join (
        select task_id, count(*) filter (where type = 'task.created') as creations, bool_or(type = 'task.merged') as merged,
          count(*) filter (where type = 'task.created' or data -> 'changes' is not null) as versions,
          array[${sql`,`.join(["title", "status", "urgency", "holder"].map(replayed))}] as fields
        from events where task_id is not null group by 1) journal on task_id = id
      where case when merged then id is not null
        else (creations, versions, fields) is distinct from (1, version, array[title, status, urgency, holder]) end`;
  },

  async "every task has the audit and the score that it would get now"(sql, { runtime }) {
    const judgements = sql`
      select id, audit::text, score, reasons::text
      from tasks left join audits on audits.task_id = id left join scores on scores.task_id = id`;
    await sql`create temporary table judged as ${judgements}`;
    const context = { ...systemContext(runtime, "run"), store: storeOn({ connection: sql, viewer: null }, "system") };
    const tasks = await sql`select id from tasks`.values();
    for (const ids of chunk(tasks.flat(), 500)) {
      await auditTasks(context, ids);
      await rankTasks(context, ids);
    }
    return sql`select * from judged except ${judgements}`;
  },

  async "every shared event reached the receiver, signed and in order"(sql, { receiver }) {
    const events = await sql`
      select position from events where position > ${receiver.subscribedAt} and owner is null order by 1`;
    const arrived = [...receiver.positions];
    const misplaced = events.filter(({ position }, place) => arrived[place] !== position);
    return receiver.badlySigned ? [{ badly_signed: receiver.badlySigned }] : misplaced;
  },
} satisfies Record<string, Check>;

export function violationsOf(check: Check, evidence: Evidence) {
  return poolOf(evidence.runtime).begin(async (sql) => {
    await sql`set local idle_in_transaction_session_timeout = 0`;
    const violations = await check(sql, evidence);
    await sql.rollback();
    return [...violations];
  });
}
