import { judgeOf } from "@muster/agents/verdicts/check";
import { verdictPrompt } from "@muster/agents/verdicts/prompt";
import { type ReviewedStore, reviewableIn, reviewerOf, reviewTalk, warningOf } from "@muster/agents/verdicts/review";
import { builtInJudge } from "@muster/judge/built-in";
import { after, DAY, runKey } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { uniq } from "es-toolkit";
import { fuseTalkReview } from "../fusion/fuse.ts";
import { logDecisions } from "../model/decisions.ts";
import { saveTally } from "../runs/progress.ts";
import { type SystemContext, transact } from "../runtime/context.ts";
import { loadConversations, loadRecentTalk, type Member } from "../signals/conversations.ts";
import { toMessage } from "../signals/extract.ts";
import { loadTeam } from "../team.ts";
import type { Step } from "./review.ts";

const TASKS_KNOWN = 300;
const CLOSED_TASKS_KNOWN_FOR = 14 * DAY;
const ITEMS_OF_A_RUN = 200;
/** A conversation that changes while the model reads it is read again. After that, the change's own run has it read. */
const READINGS = 2;

/** The store as one reading sees it. `isStale` is set once a batch has been found changed. */
function reviewedStore(context: SystemContext, run: number, members: Member[], items: number[], read_at: number) {
  const { store, runtime } = context;
  const byNumber = new Map(members.map((member) => [member.number, member]));
  const found = members.filter(({ stored }) => stored.some(({ task_id, data }) => task_id && data.role !== "remark"));
  const own = [...items, ...found.slice(-TASKS_KNOWN).map(({ number }) => number)];

  async function isUnchanged({ store }: SystemContext, ids: number[]): Promise<boolean> {
    const rows = await store.reviews.lockRevisions(ids);
    const isSame = ({ id, revision, owner }: (typeof rows)[number]): boolean =>
      byNumber.get(id)?.revision === revision && byNumber.get(id)?.owner === owner;
    const stored = await store.candidates.ofSignals(ids);
    return (
      rows.filter(isSame).length === ids.length && stored.every(({ data }) => (data.marks.read_at ?? 0) <= read_at)
    );
  }

  const reviewed: ReviewedStore & { isStale: boolean } = {
    isStale: false,
    tasks: () => store.reviews.knownTasks(after(context.now, -CLOSED_TASKS_KNOWN_FOR), own, TASKS_KNOWN),
    bodiesOf: async (ids) => new Map((await store.signals.openings(ids)).map(({ id, body }) => [id, body])),
    candidatesOf: async (ids) => (await store.candidates.ofSignals(ids)).map(({ data }) => data),
    apply: (input, answer, review) =>
      transact({ ...context, now: runtime.now() }, async (inTransaction) => {
        const signal_ids = uniq(input.batch.stretches.flatMap(({ talk }) => talk.map(({ number }) => number)));
        await inTransaction.store.locks.fusionAndLinks();
        if (!(await isUnchanged(inTransaction, signal_ids))) {
          reviewed.isStale = true;
          return;
        }
        if (review) {
          for (const { marks } of review.candidates) marks.read_at = read_at;
          await saveTally(
            inTransaction,
            { run, agent: "fuse", chunk: 0 },
            { counts: await fuseTalkReview(inTransaction, review) },
          );
        }
        const task_ids = await inTransaction.store.candidates.tasksOfSignals(signal_ids);
        await logDecisions(inTransaction, [
          {
            ...{ run: runKey(run), agent: verdictPrompt.name, owner: input.batch.owner, signal_ids },
            // Its input holds the titles of all the tasks that it was shown.
            task_ids: uniq([...task_ids, ...(review?.shown ?? [])]),
            model: review ? answer.model : null,
            ...{ input: review && verdictPrompt.data(input), output: answer.ok ? answer.reply.work : null },
            reasons: answer.ok
              ? [`It listed ${answer.reply.work.length} pieces of work.`, ...(review?.flaws ?? [])]
              : [answer.cause],
            ...{ tokens: answer.tokens, ms: answer.ms },
          },
        ]);
      }),
  };
  return reviewed;
}

/** Has the model judge the conversations that have changed, and compare the run's new items with the other tasks. */
export const reviewTalkStep: Step = async (context, { run, since, full }, ask) => {
  const { store, runtime, now } = context;
  const { members, directory, settings } = await loadTeam(context);
  const model = runtime.settings.model?.names.standard ?? "";
  const team = members.filter(({ kind }) => kind === "person").map(({ name }) => name);
  const options = {
    zone: settings.zone,
    since: since ?? undefined,
    mailText,
    directory,
    now,
    model,
    team,
    ask,
    judge: builtInJudge,
  };
  const runs = context.run?.imported ? [run] : [run, ...(await store.reviews.gathering())];
  const isUnread = ({ earlier = [] }: Member): boolean =>
    full ? reviewerOf(earlier) !== judgeOf(model) : reviewerOf(earlier) === undefined;

  for (let reading = 0; reading < READINGS; reading++) {
    const brought = full ? await loadRecentTalk(context) : (await store.signals.talkOfRuns(runs)).map(toMessage);
    const { conversations, read_at } = await loadConversations(context, brought, options);
    const talks = conversations
      // A message that the built-in judge has yet to read is for its own run to have reviewed.
      .map((talk) =>
        reviewableIn(
          talk.filter(({ stored }) => stored.length > 0),
          options,
        ),
      )
      .filter((talk) => talk.some((member) => member.isNew && isUnread(member)));
    const items = reading === 0 ? await store.reviews.openItemsOfRun(run, ITEMS_OF_A_RUN) : [];
    const reviewed = reviewedStore(context, run, talks.flat(), items, read_at);
    const failures = await reviewTalk(talks, items, reviewed, options);
    // The run shows any other failure from its calls.
    const warnings = failures.filter(({ failure }) => failure === "too_long").map(warningOf);
    await saveTally(context, { run, agent: "extract", chunk: 0 }, { warnings });
    if (!reviewed.isStale) return;
  }
};
