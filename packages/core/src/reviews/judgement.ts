import { auditPrompt } from "@muster/agents/audit/prompt";
import { checkAuditOpinion } from "@muster/agents/audit/review";
import type { Checked, Prompt } from "@muster/agents/model/prompt";
import { rankPrompt } from "@muster/agents/rank/prompt";
import { checkRankOpinion, REVIEWED_FROM } from "@muster/agents/rank/review";
import { briefOf } from "@muster/agents/task-text";
import { type TaskDocument, taskKey } from "@muster/schema";
import { fingerprint, loadDocuments, type StoredDocument, saveOpinions, standingOpinions } from "../tasks/documents.ts";
import { markStale } from "../tasks/update.ts";
import { type Review, type Subject, UNANSWERED } from "./review.ts";

const TASKS_IN_A_CALL = 8;
const TASKS_IN_A_RUN = 200;

/** Audit and Rank keep a model's opinion beside the task, and apply it whenever the rules judge that task again. */
function judgement<Item extends { id: string; reason?: string }, Opinion>(
  agent: "audit" | "rank",
  prompt: Prompt<StoredDocument[], { items: Item[] }>,
  check: (item: Item, task: TaskDocument) => Checked<Opinion>,
  /** The score from which a task is reviewed though it is not critical. */
  fromScore?: number,
): Review<StoredDocument & Subject, StoredDocument[], Item> {
  return {
    prompt,
    input: (batch) => batch,

    async subjects(context, { task_ids }) {
      const chosen = await context.store.reviews.urgentTasks(task_ids, fromScore, TASKS_IN_A_RUN);
      const tasks = await loadDocuments(context, chosen);
      const reviewed = await standingOpinions(context, agent, tasks);
      return tasks.filter(({ id }) => !reviewed.has(id)).map((task) => ({ ...task, load: 1 / TASKS_IN_A_CALL }));
    },

    async apply(context, batch, items) {
      const asked = new Set(batch.map((task) => fingerprint(task)));
      const ids = batch.map(({ id }) => id);
      const checked = (await loadDocuments(context, ids))
        .filter((task) => asked.has(fingerprint(task)))
        .map((task) => {
          const item = items.find(({ id }) => id === taskKey(task.id));
          const { accepted, rejected }: Checked<Opinion> = item ? check(item, task) : UNANSWERED;
          return { task, opinion: accepted ?? null, reason: rejected ?? item?.reason };
        });
      await saveOpinions(
        context,
        checked.map(({ task, opinion }) => ({ agent, subject: String(task.id), input: fingerprint(task), opinion })),
      );
      const followed = checked.filter(({ opinion }) => opinion).map(({ task }) => task.id);
      await markStale(context, followed);
      return checked.map(({ task, opinion, reason }) => ({
        task_ids: [task.id],
        input: briefOf(task),
        output: opinion,
        reasons: reason ? [reason] : [],
        followed: opinion !== null,
      }));
    },
  };
}

export const auditReview = judgement("audit", auditPrompt, checkAuditOpinion);

export const rankReview = judgement("rank", rankPrompt, checkRankOpinion, REVIEWED_FROM);
