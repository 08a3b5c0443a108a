// A language model's review of talk that the built-in judge has read. A run and `preview` both go through here.
import { type Candidate, isClosed, isHidden, type Judge } from "@muster/schema";
import { chunk, maxBy, uniq } from "es-toolkit";
import type { DeriveContext } from "../derive/derive.ts";
import { isWorthJudging } from "../extract/extract.ts";
import type { Message } from "../extract/parts.ts";
import { isReviewable } from "../extract/remarks.ts";
import { shareTracker } from "../fuse/unite.ts";
import { type Ask, isUseless, type ModelResult, type Unanswered } from "../model/prompt.ts";
import { type Batch, batchesOf, halvesOf, holds, messagesOf } from "./batches.ts";
import { type CheckedReview, type CheckOptions, checkVerdicts } from "./check.ts";
import { type Proposed, type VerdictInput, verdictPrompt } from "./prompt.ts";
import { chooseOffers, type KnownTask, type Offer, offersFor, shownTasks } from "./tasks.ts";

const TASKS_SHOWN = { most: 200, fewest: 10 };
/** New tracker items that are compared with the other tasks, where no talk has come with them. */
const ITEMS_COMPARED = { inACall: 50, inAll: 200 };

/** Where the tasks are kept. */
export interface ReviewedStore {
  /** The open and the recent ones. */
  tasks(): Promise<KnownTask[]>;
  bodiesOf(signals: number[]): Promise<Map<number, string>>;
  /** What the messages have now. */
  candidatesOf(signals: number[]): Promise<Candidate[]>;
  /** Fuses the review, unless its messages have changed meanwhile. With no review, the answer was of no use. */
  apply(input: VerdictInput, answer: ModelResult<{ work: Proposed[] }>, review?: CheckedReview): Promise<void>;
}

export interface ReviewOptions extends CheckOptions, DeriveContext {
  ask: Ask;
  judge: Judge;
  team: string[];
}

/** The version of the model that has last read a message, if the built-in judge has not read it since. */
export function reviewerOf(stored: Candidate[]): string | undefined {
  const latest = maxBy(stored, ({ marks }) => (marks.read_at ?? 0) + Number(marks.reviewed ?? false) / 2);
  return latest?.marks.reviewed ? latest.judge : undefined;
}

/** As much of a conversation as a model may judge. Alarms and captures are tasks, whatever it would say of them. */
export function reviewableIn<Of extends Message>(talk: Of[], options: CheckOptions): Of[] {
  const messages = talk.filter(
    ({ signal, earlier = [] }) => isReviewable(signal) && earlier.every(({ role }) => isHidden(role)),
  );
  return isWorthJudging(messages, options, isReviewable) ? messages : [];
}

export function warningOf({ cause }: Unanswered): string {
  return `The built-in judge's verdicts stand. ${cause}`;
}

class Review {
  readonly failures: Unanswered[] = [];
  readonly #store: ReviewedStore;
  readonly #options: ReviewOptions;
  /** Those that have yet to be judged, the next one first. */
  readonly #batches: Batch[];
  /** The signals whose tasks the model has yet to compare with the others. */
  readonly #uncompared: Set<number>;
  #tasksShown = TASKS_SHOWN.most;
  #isAway = false;

  constructor(talks: Message[][], items: number[], store: ReviewedStore, options: ReviewOptions) {
    this.#store = store;
    this.#options = options;
    this.#batches = batchesOf(talks, options.directory, options.mailText);
    this.#uncompared = new Set(items);
  }

  async run(): Promise<void> {
    while (this.#batches[0] && !this.#isAway) await this.#judgeNext(this.#batches[0]);
    if (this.#uncompared.size === 0 || this.#isAway) return;
    const waiting = (await this.#store.tasks()).filter((task) => this.#isUncompared(task));
    for (const owner of uniq(waiting.map((task) => task.owner))) await this.#compareTasks(owner);
  }

  #isUncompared({ candidates }: KnownTask): boolean {
    return candidates.some(({ signal }) => this.#uncompared.has(signal));
  }

  async #offers(batch: Batch): Promise<Offer[]> {
    const stretches = this.#batches.flatMap((it) => it.stretches);
    const awaited = Map.groupBy(
      stretches.flatMap((stretch) => messagesOf(stretch).map(({ number }) => ({ number, stretch }))),
      ({ number }) => number,
    );
    const isAwaited = ({ signal, quote }: Candidate): boolean =>
      awaited.get(signal)?.some(({ stretch }) => holds(stretch, quote)) ?? false;
    return offersFor(batch, await this.#store.tasks(), isAwaited, this.#options);
  }

  async #judgeNext(batch: Batch): Promise<void> {
    const messages = batch.stretches.flatMap(messagesOf);
    const stored = Map.groupBy(await this.#store.candidatesOf(messages.map(({ number }) => number)), (it) => it.signal);
    for (const message of messages) message.earlier = stored.get(message.number) ?? [];
    const offers = await this.#offers(batch);
    const first = batch.isMail ? [] : offers.filter((offer) => this.#isUncompared(offer));
    const halves = halvesOf(batch);
    const outcome = await this.#ask(batch, offers, first, halves.length > 0);
    this.#batches.splice(0, 1, ...(outcome === "too long" ? halves : []));
  }

  /** A call with no conversation, for new tasks that could be one with another. */
  async #compareTasks(owner: string | null): Promise<void> {
    const batch: Batch = { owner, isMail: false, stretches: [] };
    const open = (await this.#offers(batch)).filter(({ status }) => !isClosed(status));
    const mayJoin = (a: Offer, b: Offer): boolean => a !== b && !shareTracker(a.candidates, b.candidates);
    const waiting = open.filter((it) => it.owner === owner && this.#isUncompared(it));
    const compared = waiting.slice(-ITEMS_COMPARED.inAll).filter((it) => open.some((other) => mayJoin(it, other)));
    for (const first of chunk(compared, ITEMS_COMPARED.inACall)) {
      if (this.#isAway) return;
      const rivals = open.filter((other) => first.includes(other) || first.some((it) => mayJoin(it, other)));
      if (first.some((it) => this.#isUncompared(it))) await this.#ask(batch, rivals, first, false);
    }
  }

  async #ask(batch: Batch, offers: Offer[], first: Offer[], canSplit: boolean): Promise<"too long" | undefined> {
    const { ask, judge, team, zone } = this.#options;
    const shown = await chooseOffers(offers, this.#tasksShown, { batch, first, judge });
    const bodies = await this.#store.bodiesOf(shown.filter(({ hidden }) => !hidden).map(({ lead }) => lead.signal));
    const input = { batch, tasks: shownTasks(shown, bodies), team, zone };
    const answer = await ask(verdictPrompt, input);
    if (!answer.ok && answer.failure === "too_long") {
      // The tasks and the talk each get about half of the room.
      const isMostlyTasks = 2 * JSON.stringify(input.tasks).length > JSON.stringify(verdictPrompt.data(input)).length;
      if ((isMostlyTasks || !canSplit) && shown.length > TASKS_SHOWN.fewest) {
        this.#tasksShown = Math.ceil(shown.length / 2);
        return this.#ask(batch, offers, first, canSplit);
      }
      if (canSplit) return "too long";
    }
    if (answer.ok && answer.cutOff && canSplit) return "too long";
    if (!answer.ok) {
      this.failures.push(answer);
      this.#isAway = !isUseless(answer);
      if (!this.#isAway) await this.#store.apply(input, answer);
      return undefined;
    }
    const review = checkVerdicts({ ...answer.reply, cutOff: answer.cutOff }, input, shown, this.#options);
    await this.#store.apply(input, answer, review);
    const compared = batch.isMail ? [] : shown.filter(({ owner }) => owner === batch.owner);
    for (const { signal } of compared.flatMap(({ candidates }) => candidates)) this.#uncompared.delete(signal);
    for (const signal of review.deferred) this.#uncompared.add(signal);
    return undefined;
  }
}

/**
 * Has the model judge these conversations, a batch to a call, and compare the tasks of these new items with the others.
 * Each call sees what the ones before have made. Returns the calls that gave nothing.
 */
export async function reviewTalk(
  talks: Message[][],
  items: number[],
  store: ReviewedStore,
  options: ReviewOptions,
): Promise<Unanswered[]> {
  const review = new Review(talks, items, store, options);
  await review.run();
  return review.failures;
}
