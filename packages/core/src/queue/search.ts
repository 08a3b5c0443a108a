import { SimilarIndex } from "@muster/agents/similar/similar-index";
import { taskId } from "@muster/schema/operations/contract";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { Matches } from "@muster/store/queries/search";
import { uniq } from "es-toolkit";
import { queryFor, wordsSought } from "../indexing.ts";
import { readNumberCursor } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { loadDocuments } from "../tasks/documents.ts";
import { summarizeTasks } from "./view.ts";

/** A word that is everywhere finds the latest this many, so that it costs no more than any other. */
const MATCHES_READ = 2000;
const SIGNALS_LISTED = 10;

/** Of the latest matches of a `tsquery`, those that the actor may see. */
export async function findByTerms(context: Context, query: string, limit: number): Promise<Matches> {
  const latest = await asSystem(context).store.search.latestMatches(query, limit);
  const { tasks, signals } = await context.store.search.withTasksOfSignals(latest.tasks, latest.signals);
  return { tasks: uniq(tasks), signals };
}

/** The ids that are on the most lists, where a short list counts for more. */
export function bestOf(lists: number[][], limit: number): number[] {
  const weights = new Map<number, number>();
  for (const ids of lists) for (const id of ids) weights.set(id, (weights.get(id) ?? 0) + 1 / Math.log(2 + ids.length));
  const ranked = [...weights].sort(([a, x], [b, y]) => y - x || b - a);
  return ranked.slice(0, limit).map(([id]) => id);
}

export async function search(
  context: Context,
  { q, limit, cursor }: Parsed<"task_search">,
): Promise<Output<"task_search">> {
  const { store } = context;
  const sought = wordsSought(q);
  const found = sought.length ? await findByTerms(context, queryFor(sought), MATCHES_READ) : { tasks: [], signals: [] };
  const [named, patterns] = [taskId.safeParse(q.toUpperCase()).data ?? 0, sought.map((word) => `%${word}%`)];
  let ids = await store.search.inOrder(found.tasks, named, patterns);
  // What the index cannot find: the middle of a word, a symbol, or only the commonest words.
  if (q && !ids.length)
    ids = await store.search.inOrder(await store.search.titlesHolding(q, MATCHES_READ), named, patterns);
  const start = readNumberCursor(cursor, 0);
  const [items, signals] = await Promise.all([
    summarizeTasks(context, ids.slice(start, start + limit)),
    start === 0 ? store.search.signalsOutside(found.signals, ids, SIGNALS_LISTED) : [],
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
  const lists = matches.map(({ tasks }) => tasks);
  const ids = await context.store.search.withLatest(bestOf(lists, COMPARED), BACKGROUND);
  const index = new SimilarIndex();
  for (const document of await loadDocuments(context, ids)) index.set(document);
  return index;
}

/** A first list of similar tasks, for the answer. The next run replaces it from the whole store. */
export async function saveSimilar(context: Context, id: number, lookalikes: SimilarIndex): Promise<void> {
  for (const document of await loadDocuments(context, [id])) lookalikes.set(document);
  await context.store.scores.saveSimilars([{ task_id: id, items: lookalikes.similarTo(id) }]);
}
