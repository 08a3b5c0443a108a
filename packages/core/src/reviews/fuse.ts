import { fusePrompt, type PairVerdict } from "@muster/agents/fuse/prompt";
import { vetoOn } from "@muster/agents/fuse/review";
import { briefOf } from "@muster/agents/task-text";
import type { TaskDocument } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import { omit } from "es-toolkit";
import { mergeLocked } from "../fusion/merge.ts";
import { isolating, type SystemContext } from "../runtime/context.ts";
import { fingerprint, loadDocuments, loadOpinions, saveOpinions } from "../tasks/documents.ts";
import { loadTeam } from "../team.ts";
import { countFused, type Review, type Ruling, type Scope, type Subject, UNANSWERED } from "./review.ts";

const PAIRS_IN_A_CALL = 4;
const PAIRS_IN_A_RUN = 200;

/** The earlier task first. */
type Ids = [number, number];

interface Pair extends Subject {
  ids: Ids;
  documents: TaskDocument[];
  rows: [TaskRow, TaskRow];
}

/** Those of the pairs that no veto keeps apart. */
async function loadOpenPairs(context: SystemContext, pairs: Ids[]): Promise<Pair[]> {
  const [tasks, documents, { directory }] = await Promise.all([
    context.store.reviews.tasksWithCandidates(pairs.flat()),
    loadDocuments(context, pairs.flat()),
    loadTeam(context),
  ]);
  return pairs.flatMap((ids) => {
    const [earlier, later] = ids.map((id) => tasks.find((task) => task.id === id));
    if (!earlier || !later || vetoOn([earlier, later], directory)) return [];
    return {
      ids,
      owner: earlier.owner,
      load: 1 / PAIRS_IN_A_CALL,
      documents: documents.filter(({ id }) => ids.includes(id)),
      rows: [omit(earlier, ["candidates", "linked"]), omit(later, ["candidates", "linked"])],
    };
  });
}

async function applyTo(context: SystemContext, asked: Pair, scope: Scope, said?: PairVerdict): Promise<Ruling[]> {
  const input = fingerprint(...asked.documents);
  const [pair] = await loadOpenPairs(context, [asked.ids]);
  if (!pair || fingerprint(...pair.documents) !== input) return [];
  await saveOpinions(context, [{ agent: "fuse", subject: pair.ids.join(), input, opinion: said?.verdict ?? null }]);
  const [earlier, later] = pair.rows;
  // A merge that would close a circle of prerequisites is refused, and must not take its batch with it.
  const { results, failures } = await isolating(context, said?.verdict === "same" ? [pair] : [], (part) =>
    mergeLocked(part, later, earlier, { reason: "a model judged them to be the same work" }),
  );
  if (results.length) await countFused(context, scope, { merged: 1 });
  return [
    {
      task_ids: pair.ids,
      input: pair.documents.map(briefOf),
      output: said?.verdict ?? null,
      reasons: [failures[0]?.cause ?? said?.reason ?? UNANSWERED.rejected],
      followed: said !== undefined && failures.length === 0,
    },
  ];
}

export const fuseReview: Review<Pair, TaskDocument[][], PairVerdict> = {
  prompt: fusePrompt,
  input: (batch) => batch.map(({ documents }) => documents),

  async subjects(context, { task_ids }) {
    const pairs = await loadOpenPairs(context, await context.store.reviews.closePairs(task_ids, PAIRS_IN_A_RUN));
    const subjects = pairs.map(({ ids }) => ids.join());
    const judged = await loadOpinions(context, "fuse", subjects);
    return pairs.filter(({ ids, documents }) => judged.get(ids.join())?.input !== fingerprint(...documents));
  },

  async apply(context, batch, items, scope) {
    await context.store.locks.fusionAndLinks();
    await context.store.tasks.lock(batch.flatMap(({ ids }) => ids));
    const rulings: Ruling[] = [];
    for (const [index, asked] of batch.entries()) {
      const said = items.find(({ pair }) => pair === index + 1);
      rulings.push(...(await applyTo(context, asked, scope, said)));
    }
    return rulings;
  },
};
