import type { Candidate } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import { signals, signalTerms, tasks, taskTerms } from "@muster/schema/tables";
import { and, desc, eq, sql } from "drizzle-orm";
import { anyOf, columnsOf, db, ifGiven, selectFrom, upsertInto } from "../builder.ts";
import type { Ids, Int, Maybe, Text, Texts } from "../params.ts";
import { column, command, exists, one, rows, viewer } from "../statement.ts";
import { byRank, survivorOf } from "../task-sql.ts";
import { isKnownAs } from "./signals.ts";

/** What no index holds is sought in the titles of this many tasks, from the top of the queue. */
const TITLES_READ = 5000;
const PASSAGES = 10;
/** Characters on each side of a quote. */
const AROUND = 600;

export interface Matches {
  tasks: number[];
  signals: number[];
}

const signalLine = {
  ...columnsOf(signals, "source", "kind", "at"),
  id: signals.source_id,
  title: sql<string>`left(coalesce(nullif(title, ''), body), 200)`,
  author: sql<string | null>`fields ->> 'author'`,
  url: sql<string | null>`fields ->> 'url'`,
};

export const member = {
  saveSignalTerms: upsertInto(signalTerms, "id"),
  saveTaskTerms: upsertInto(taskTerms, "id"),
  deleteTaskTerms: command((ids: Ids) => db.delete(taskTerms).where(anyOf(taskTerms.id, ids))),

  /** These tasks and signals, and the tasks of the signals. A meeting or mail that holds several stands for none of them. */
  withTasksOfSignals: one(
    (tasks: Ids, signals: Ids) => sql<Matches>`
    select to_json(array(select id from signals where id = any(${signals}) order by id desc)) as signals,
      array(select id from tasks where id = any(${tasks})) || array(
        select task_id from candidates where signal_id = any(${signals}) and task_id is not null
          and (not hidden or data -> 'marks' -> 'sole' is not null)) as tasks`,
  ),
  titlesHolding: column(
    (text: Text, limit: Int) => sql<{ id: number }>`
    select id from (select id, title from tasks order by ${byRank} limit ${TITLES_READ}) best
    where strpos(lower(title), lower(${text})) > 0 limit ${limit}`,
  ),
  /** The task that is named comes first, then those whose titles match all the patterns, each group in rank order. */
  inOrder: column((ids: Ids, named: Int, patterns: Texts) =>
    selectFrom(tasks, "id")
      .where(sql`id = any(${ids}::int[] || ${survivorOf(named)})`)
      .orderBy(sql`id <> ${survivorOf(named)}, not lower(title) like all(${patterns}::text[])`, byRank),
  ),
  withLatest: column((ids: Ids, latest: Int) =>
    selectFrom(tasks, "id").where(
      sql`id = any(${ids}::int[] || array(select id from tasks order by id desc limit ${latest}))`,
    ),
  ),

  /** Then whatever the viewer asks, and is answered, may hold words that are theirs alone. */
  hasOwnSignals: exists(() => sql`select from signals where owner = ${viewer} limit 1`),
  /** The latest of these signals that belong to none of these tasks. */
  signalsOutside: rows((ids: Ids, tasks: Ids, limit: Int) =>
    db
      .select(signalLine)
      .from(signals)
      .where(sql`id = any(array(
        select unnest(${ids}::bigint[]) except select signal_id from candidates where task_id = any(${tasks})))`)
      .orderBy(desc(signals.at))
      .limit(limit),
  ),
  signalsNamed: rows((id: Text, source: Maybe<string>, characters: Int) =>
    db
      .select({
        ...signalLine,
        body: sql<string>`left(body, ${characters})`,
        waiting: sql<boolean>`exists (select from runs where runs.id = run_id and status <> 'completed')`,
        placed: sql<{ task_id: number | null; data: Candidate }[]>`to_json(array(
          select json_build_object('task_id', task_id, 'data', data) from candidates
          where signal_id = signals.id order by task_id, slot))`,
      })
      .from(signals)
      .where(and(isKnownAs(id), ifGiven(source, "text", eq(signals.source, source))))
      .orderBy(signals.source)
      .limit(50),
  ),
  /** A quote from a title has the body's opening words after it. */
  passages: rows(
    (task: Int) => sql<Output<"task_passages">["items"][number]>`
    select source, source_id as id, signals.kind, fields ->> 'author' as author, fields ->> 'url' as url, at, quote,
      case when place = 0 and title = quote then '' else left(title, 500) end as title,
      case when place > ${AROUND} + 1 then '…' else '' end || right(left(body, greatest(place - 1, 0)), ${AROUND}) as before,
      left(rest, ${AROUND}) || case when length(rest) > ${AROUND} then '…' else '' end as after
    from (
      select signal_id, slot, data ->> 'quote' as quote from candidates
      where task_id = ${task} order by signal_id, slot limit ${PASSAGES}) quoted
    join signals on signals.id = signal_id,
      lateral (select strpos(body, quote) as place offset 0) found,
      lateral (
        select case when place > 0 then substr(body, place + length(quote), ${AROUND} + 1)
          when body = '' then '' else E'\\n\\n' || left(body, ${AROUND}) end as rest) following
    order by at, signal_id, slot`,
  ),
};

export const system = {
  /** The latest matches of a `tsquery`. As a member's query, it would look up the owner of every match before its limit. */
  latestMatches: one((query: Text, limit: Int) => {
    const latest = sql`where terms @@ ${query}::tsquery order by id desc limit ${limit}`;
    return sql<Matches>`
      select array(select id from task_terms ${latest}) as tasks, to_json(array(select id from signal_terms ${latest})) as signals`;
  }),
};
