import { type Ask, isUseless, type Prompt } from "@muster/agents/model/prompt";
import { type Instant, runKey } from "@muster/schema";
import { chunk, limitAsync } from "es-toolkit";
import { type Decided, logDecisions } from "../model/decisions.ts";
import { type SystemContext, transact } from "../runtime/context.ts";

/** What a run left for a model to look at. */
export interface Scope {
  run: number;
  task_ids: number[];
  since: Instant | null;
  /** The run was asked to look at everything again. */
  full: boolean;
}

export interface Subject {
  /** The member to whom it is private. */
  owner: string | null;
  /** The share of one call that it fills. */
  load: number;
}

export type Ruling = Pick<Decided, "task_ids" | "signal_ids" | "input" | "output" | "reasons" | "confidence"> & {
  /** Whether the model's view holds, and not the rules'. */
  followed: boolean;
};

/** One agent's use of a model. */
export interface Review<Of extends Subject, Input, Item> {
  prompt: Prompt<Input, { items: Item[] }>;
  /** What is worth a call and has had none since it last changed. */
  subjects(context: SystemContext, scope: Scope): Promise<Of[]>;
  input(batch: Of[]): Input;
  /** In a transaction: checks and saves what was said of the subjects that have not changed meanwhile. */
  apply(context: SystemContext, batch: Of[], items: Item[], scope: Scope): Promise<Ruling[]>;
}

/** One member's private words never share a call with another's or the team's, where a reply could mix them. */
function inBatches<Of extends Subject>(subjects: Of[]): Of[][] {
  const batches: Of[][] = [];
  for (const alike of Map.groupBy(subjects, ({ owner }) => owner).values()) {
    let room = 0;
    for (const subject of alike) {
      if (subject.load > room) {
        batches.push([]);
        room = 1;
      }
      batches.at(-1)?.push(subject);
      room -= subject.load;
    }
  }
  return batches;
}

export type Step = (context: SystemContext, scope: Scope, ask: Ask) => Promise<void>;

/** Asks about a review's subjects, a batch to a call, and applies each answer in a transaction of its own. */
export function stepOf<Of extends Subject, Input, Item>(review: Review<Of, Input, Item>): Step {
  return async (context, scope, ask) => {
    const { runtime } = context;
    let isUnavailable = false;
    async function consult(batch: Of[]): Promise<void> {
      if (isUnavailable) return;
      const answer = await ask(review.prompt, review.input(batch));
      if (!answer.ok && answer.failure === "too_long" && batch.length > 1) {
        for (const half of chunk(batch, Math.ceil(batch.length / 2))) await consult(half);
        return;
      }
      if (!answer.ok && !isUseless(answer) && answer.failure !== "too_long") {
        isUnavailable ||= answer.failure === "breaker_open" || answer.failure === "over_budget";
        return;
      }
      await transact({ ...context, now: runtime.now() }, async (inTransaction) => {
        // A useless reply counts as an empty one, so that the same question is not paid for again.
        const rulings = await review.apply(inTransaction, batch, answer.ok ? answer.reply.items : [], scope);
        const decisions = rulings.map(({ followed, reasons, ...ruling }) => ({
          ...ruling,
          run: runKey(scope.run),
          agent: review.prompt.name,
          owner: batch[0]?.owner ?? null,
          model: followed ? answer.model : null,
          reasons: answer.ok ? reasons : [answer.cause],
          tokens: Math.round(answer.tokens / rulings.length),
          ms: answer.ms,
        }));
        await logDecisions(inTransaction, decisions);
      });
    }
    const inTurn = limitAsync(consult, runtime.settings.model?.concurrency ?? 1);
    const results = await Promise.allSettled(
      inBatches(await review.subjects(context, scope)).map((batch) => inTurn(batch)),
    );
    for (const result of results) if (result.status === "rejected") throw result.reason;
  };
}

export const UNANSWERED = { rejected: "The model said nothing of it." };
