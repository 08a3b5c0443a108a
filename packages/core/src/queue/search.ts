import { SimilarIndex } from "@muster/agents/similar/similar-index";
import { taskId } from "@muster/schema/operations/contract";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { SignalLine } from "@muster/schema/operations/queue";
import { uniq } from "es-toolkit";
import { queryFor, wordsSought } from "../indexing.ts";
import { type Fragment, type Sql, upsertRows, visible } from "../legacy-sql.ts";
import { readNumberCursor } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { loadDossiers } from "../tasks/dossiers.ts";
import { byRank, survivorOf } from "../tasks/find.ts";
import { summarizeTasks } from "./view.ts";

/** A word that is everywhere finds the latest this many, so that it costs no more than any other. */
const MATCHES_READ = 2000;
/** What no index holds is sought in the titles of this many tasks, from the top of the queue. */
const TITLES_READ = 5000;
const SIGNALS_LISTED = 10;

export function signalLine(sql: Sql): Fragment {
  return sql`
    source, source_id as id, kind, left(coalesce(nullif(title, ''), body), 200) as title,
    fields ->> 'author' as author, fields ->> 'url' as url, at`;
}

async function matching({ sql }: Context, table: string, query: string, limit: number): Promise<number[]> {
  const rows = await sql<{ id: number }[]>`
    select id from ${sql(table)} where terms @@ ${query}::tsquery order by id desc limit ${limit}`;
  return rows.map(({ id }) => id);
}

/** The latest matches of a `tsquery`. A meeting or mail that holds several tasks stands for none of them. */
export async function findByTerms(
  context: Context,
  query: string,
  limit: number,
): Promise<{ tasks: number[]; signals: number[] }> {
  const [own, signals] = await Promise.all([
    matching(context, "task_terms", query, limit),
    matching(context, "signal_terms", query, limit),
  ]);
  const held = await context.sql<{ id: number }[]>`
    select task_id as id from candidates
    where signal_id = any(${signals}::bigint[]) and task_id is not null and ${visible(context, "candidates")}
      and (not hidden or (data -> 'marks' -> 'sole' is not null
        and exists (select from signals where id = signal_id and ${visible(context, "signals")})))`;
  return { tasks: uniq([...own, ...held.map(({ id }) => id)]), signals };
}

/** The ids that are on the most lists, where a short list counts for more. */
export function bestOf(lists: number[][], limit: number): number[] {
  const weights = new Map<number, number>();
  for (const ids of lists) for (const id of ids) weights.set(id, (weights.get(id) ?? 0) + 1 / Math.log(2 + ids.length));
  const ranked = [...weights].sort(([a, x], [b, y]) => y - x || b - a);
  return ranked.slice(0, limit).map(([id]) => id);
}

/** What the index cannot find: the middle of a word, a symbol, or only the commonest words. */
async function titlesHolding(context: Context, text: string): Promise<number[]> {
  const rows = await context.sql<{ id: number }[]>`
    select id from (
      select id, title from tasks where ${visible(context, "tasks")} order by ${byRank(context.sql)} limit ${TITLES_READ}) best
    where strpos(lower(title), lower(${text})) > 0 limit ${MATCHES_READ}`;
  return rows.map(({ id }) => id);
}

/** The task that the text names comes first, then those with its words in their titles, each group in rank order. */
async function inOrder(context: Context, ids: number[], text: string): Promise<number[]> {
  const { sql } = context;
  const number = taskId.safeParse(text.toUpperCase()).data ?? 0;
  const named = survivorOf(sql, number);
  const rows = await sql<{ id: number }[]>`
    select id from tasks where id = any(${ids}::int[] || ${named}) and ${visible(context, "tasks")}
    order by id <> ${named}, not lower(title) like all(${wordsSought(text).map((word) => `%${word}%`)}::text[]), ${byRank(sql)}`;
  return rows.map(({ id }) => id);
}

function signalsBeside(context: Context, signals: number[], tasks: number[]): Promise<SignalLine[]> {
  const { sql } = context;
  return sql<SignalLine[]>`
    select ${signalLine(sql)} from signals where signals.id = any(array(
      select unnest(${signals}::bigint[]) except select signal_id from candidates where task_id = any(${tasks})))
      and ${visible(context, "signals")}
    order by at desc limit ${SIGNALS_LISTED}`;
}

export async function search(
  context: Context,
  { q, limit, cursor }: Parsed<"task_search">,
): Promise<Output<"task_search">> {
  const sought = wordsSought(q);
  const found = sought.length ? await findByTerms(context, queryFor(sought), MATCHES_READ) : { tasks: [], signals: [] };
  let ids = await inOrder(context, found.tasks, q);
  if (q && !ids.length) ids = await inOrder(context, await titlesHolding(context, q), q);
  const start = readNumberCursor(cursor, 0);
  const [items, signals] = await Promise.all([
    summarizeTasks(context, ids.slice(start, start + limit)),
    start === 0 ? signalsBeside(context, found.signals, ids) : [],
  ]);
  return { items, next_cursor: ids.length > start + limit ? String(start + limit) : null, signals };
}

const WORDS_TRIED = 8;
const MATCHES_OF_A_WORD = 100;
const COMPARED = 30;
/** The latest tasks show the index which words are common. */
const BACKGROUND = 15;

/** A small index of the tasks that share the rarest words with a text. */
export async function lookalikesOf(context: Context, text: string): Promise<SimilarIndex> {
  const words = wordsSought(text)
    .sort((a, b) => b.length - a.length)
    .slice(0, WORDS_TRIED);
  const queries = words.length > 1 ? [words.join(" & "), ...words] : words;
  const matches = await Promise.all(queries.map((query) => findByTerms(context, query, MATCHES_OF_A_WORD)));
  const best = bestOf(
    matches.map(({ tasks }) => tasks),
    COMPARED,
  );
  const compared = await context.sql<{ id: number }[]>`
    select id from tasks where ${visible(context, "tasks")}
      and id = any(${best}::int[] || array(select id from tasks order by id desc limit ${BACKGROUND}))`;
  const ids = compared.map(({ id }) => id);
  const index = new SimilarIndex();
  for (const dossier of await loadDossiers(context, ids)) index.set(dossier);
  return index;
}

/** A first list of similar tasks, for the answer. The next run replaces it from the whole store. */
export async function saveSimilar(context: Context, id: number, lookalikes: SimilarIndex): Promise<void> {
  for (const dossier of await loadDossiers(context, [id])) lookalikes.set(dossier);
  await upsertRows(context.sql, "similars", ["task_id"], [{ task_id: id, items: lookalikes.similarTo(id) }]);
}
