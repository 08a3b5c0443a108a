// The tasks that a language model is shown beside a batch.
import { type Candidate, isClosed, isHidden, type Judge, type Level, type TaskFields } from "@muster/schema";
import { sortBy, uniq } from "es-toolkit";
import { effectiveCandidates } from "../derive/candidates.ts";
import { type DeriveContext, deriveTask } from "../derive/derive.ts";
import type { BoardTask } from "../fuse/board.ts";
import { isStating } from "../fuse/reviewed.ts";
import { plain } from "../language/sentences.ts";
import { cut } from "../language/title.ts";
import { maskedOpening } from "../model/credentials.ts";
import { bySourceOrder } from "../order.ts";
import { withoutOrders } from "../research/safety/screen.ts";
import type { Batch } from "./batches.ts";
import type { ShownTask } from "./prompt.ts";

const LONGEST_TITLE = 140;
/** The items' openings share so many characters. */
const TEXT = { inAll: 8000, ofOne: 240 };
/** Of a batch's lines, so many are compared with the tasks to find the nearest. */
const LINES_COMPARED = 300;

export type KnownTask = Pick<BoardTask, "id" | "owner" | "overrides" | "candidates">;

/** A task as it would be without the findings that await their verdict. */
export type Offer = KnownTask & TaskFields & { lead: Candidate };

const LEVELS: Record<TaskFields["urgency"], Level> = { critical: "live", high: "high", medium: "normal", low: "low" };

export function levelOf({ urgency }: Offer): Level {
  return LEVELS[urgency];
}

/** Those that the batch's owner may see, and that rest on more than what is withdrawn or is about to be judged. */
export function offersFor(
  { owner }: Batch,
  tasks: KnownTask[],
  isAwaited: (candidate: Candidate) => boolean,
  context: DeriveContext,
): Offer[] {
  return tasks.flatMap((task) => {
    const stated = effectiveCandidates(task).filter(isStating);
    if ((task.owner !== null && task.owner !== owner) || stated.every((it) => isAwaited(it) || it.withdrawn)) return [];
    const candidates = stated.filter((candidate) => candidate.marks.reviewed || !isAwaited(candidate));
    const fields = deriveTask({ ...task, candidates, blocked: false, held: false, touched_at: null }, context);
    // A pull request's reviews have its title, and only code can tell them apart.
    return fields.lead.role === "review" ? [] : { ...task, ...fields, candidates };
  });
}

/** All of them if there is room. Otherwise those in `first`, then the nearest to what is said, then the latest. */
export async function chooseOffers(
  offers: Offer[],
  most: number,
  { batch, first, judge }: { batch: Batch; first: Offer[]; judge: Judge },
): Promise<Offer[]> {
  const inOrder = (some: Offer[]): Offer[] => some.toSorted((a, b) => bySourceOrder(a.lead, b.lead));
  if (offers.length <= most) return inOrder(offers);
  const found = batch.stretches.flatMap(({ talk }) => talk.flatMap(({ earlier = [] }) => earlier));
  const said = sortBy(found, [({ role }) => role === "remark"]).map(({ gist, quote }) => gist || quote);
  const among = offers.map((_, index) => index);
  const texts = uniq([...first.map(({ title }) => title), ...said]).slice(0, LINES_COMPARED);
  const matches = await judge.match(
    texts.map((text) => ({ text, among })),
    offers.map(({ title }) => title),
  );
  const nearest = sortBy(matches.flat(), [({ probability }) => -probability]).map(
    ({ index }) => offers[index] as Offer,
  );
  const latest = sortBy(offers, [({ status }) => isClosed(status), ({ heard_at }) => -Date.parse(heard_at)]);
  return inOrder(uniq([...first.slice(0, most / 2), ...nearest, ...latest]).slice(0, most));
}

/** `bodies` are by signal. */
export function shownTasks(offers: Offer[], bodies: Map<number, string>): ShownTask[] {
  const room = Math.min(TEXT.ofOne, Math.floor(TEXT.inAll / Math.max(1, bodies.size)));
  return offers.map((offer) => {
    const { title, lead, assignee, due, status, candidates } = offer;
    const trackers = uniq(candidates.filter(({ role }) => role === "item").map(({ source }) => source));
    const name = lead.role === "item" && lead.kind !== "alert" ? ` ${cut(lead.source_id, 40)}` : "";
    return {
      // A stranger may have written it, in a mail that another call has read.
      title: withoutOrders(cut(title, LONGEST_TITLE)),
      from: isHidden(lead.role) ? cut(lead.author ?? lead.source, 60) : (trackers.join(", ") || lead.source) + name,
      level: levelOf(offer),
      owner: assignee ?? undefined,
      due: due?.slice(0, 10),
      state: isClosed(status) ? "closed" : undefined,
      text: withoutOrders(cut(plain(maskedOpening(bodies.get(lead.signal) ?? "", 2 * room)), room)) || undefined,
    };
  });
}
