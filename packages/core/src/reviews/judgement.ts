import { auditPrompt } from "@muster/agents/audit/prompt";
import { checkAuditOpinion } from "@muster/agents/audit/review";
import type { Checked, Prompt } from "@muster/agents/model/prompt";
import { briefOf } from "@muster/agents/model/task-brief";
import { rankPrompt } from "@muster/agents/rank/prompt";
import { checkRankOpinion, REVIEWED_FROM } from "@muster/agents/rank/review";
import { type TaskDocument, taskKey } from "@muster/schema";
import type { Fragment, Sql } from "../legacy-sql.ts";
import { fingerprint, loadDossiers, type StoredDossier, saveOpinions, standingOpinions } from "../tasks/dossiers.ts";
import { byRank } from "../tasks/find.ts";
import { markStale } from "../tasks/update.ts";
import { type Review, type Subject, UNANSWERED } from "./review.ts";

const TASKS_IN_A_CALL = 8;
const TASKS_IN_A_RUN = 200;

/** Audit and Rank keep a model's opinion beside the task, and apply it whenever the rules judge that task again. */
function judgement<Item extends { id: string; reason?: string }, Opinion>(
  agent: "audit" | "rank",
  prompt: Prompt<StoredDossier[], { items: Item[] }>,
  isReviewed: (sql: Sql) => Fragment,
  check: (item: Item, task: TaskDocument) => Checked<Opinion>,
): Review<StoredDossier & Subject, StoredDossier[], Item> {
  return {
    prompt,
    input: (batch) => batch,

    async subjects(context, { task_ids }) {
      const { sql } = context;
      const chosen = await sql<{ id: number }[]>`
        select id from tasks where id = any(${task_ids}) and closed_at is null and (${isReviewed(sql)})
        order by ${byRank(sql)} limit ${TASKS_IN_A_RUN}`;
      const tasks = await loadDossiers(
        context,
        chosen.map(({ id }) => id),
      );
      const reviewed = await standingOpinions(context, agent, tasks);
      return tasks.filter(({ id }) => !reviewed.has(id)).map((task) => ({ ...task, load: 1 / TASKS_IN_A_CALL }));
    },

    async apply(context, batch, items) {
      const asked = new Set(batch.map((task) => fingerprint(task)));
      const tasks = await loadDossiers(
        context,
        batch.map(({ id }) => id),
      );
      const checked = tasks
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
      await markStale(
        context,
        checked.filter(({ opinion }) => opinion).map(({ task }) => task.id),
      );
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

export const auditReview = judgement("audit", auditPrompt, (sql) => sql`urgency = 'critical'`, checkAuditOpinion);

export const rankReview = judgement(
  "rank",
  rankPrompt,
  (sql) => sql`urgency = 'critical' or score >= ${REVIEWED_FROM}`,
  checkRankOpinion,
);
