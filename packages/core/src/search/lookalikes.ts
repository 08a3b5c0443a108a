import { SimilarIndex } from "@muster/agents/similar/similar-index";
import { visible } from "../privacy.ts";
import { upsertRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import { loadDossiers } from "../tasks/dossiers.ts";
import { bestOf, findByTerms } from "./search.ts";
import { wordsSought } from "./terms.ts";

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
