// What code makes of a language model's reply.
import {
  addDays,
  type Due,
  dueInstant,
  type Finding,
  levels,
  localDate,
  type Passage,
  type Signal,
} from "@muster/schema";
import { compact, range, uniq } from "es-toolkit";
import { z } from "zod";
import type { Directory } from "../directory.ts";
import { rate } from "../extract/classify.ts";
import { resolveDeadline } from "../extract/due.ts";
import { contextOf, type Part, roleOf, URGENCIES } from "../extract/findings.ts";
import {
  type ExtractOptions,
  findingsByMessage,
  keyOf,
  type Message,
  talkCandidates,
  withSlots,
} from "../extract/parts.ts";
import { gistOf } from "../extract/passages.ts";
import { inEachCopy } from "../extract/reading.ts";
import type { TalkReview } from "../fuse/reviewed.ts";
import { plain } from "../language/sentences.ts";
import { flawIn, titleOf } from "../language/title.ts";
import { inventedIn } from "../model/grounding.ts";
import { type Batch, holds, messagesOf, type Stretch } from "./batches.ts";
import { type Proposed, type VerdictInput, verdictPrompt } from "./prompt.ts";
import { levelOf, type Offer } from "./tasks.ts";

const CONFIDENCE = { sure: 0.95, unsure: 0.6 };
const SENTENCES_QUOTED = 4;
/** A deadline lies within so many days of its message. */
const DEADLINE = { before: 31, after: 731 };

/** A passage that the model cites. */
interface Cited {
  stretch: Stretch;
  passage: number;
}

export interface CheckOptions extends ExtractOptions {
  directory: Directory;
  /** The model's name. */
  model: string;
}

export interface CheckedReview extends TalkReview {
  /** What was wrong with the reply. */
  flaws: string[];
  /** Mail that is said to be about a task and would change it. It keeps a task of its own until the team's call. */
  deferred: number[];
}

function fold(text: string): string {
  return plain(text).toLowerCase();
}

function passageOf({ stretch, passage }: Cited): Passage {
  return stretch.reading.conversation.passages[passage] as Passage;
}

function signalOf(cited: Cited): Signal {
  return cited.stretch.reading.signals[passageOf(cited).message] as Signal;
}

/** The first passage with those that are cited beside it, as the message has them. */
function quoteOf(cited: Cited[]): string {
  const [first] = cited as [Cited];
  const isCited = (passage: number): boolean => cited.some((other) => other.passage === passage);
  const goesOn = (passage: number): boolean => passageOf({ ...first, passage })?.form === "sentence";
  let [from, to] = [first.passage, first.passage];
  while (to - from + 1 < SENTENCES_QUOTED && goesOn(to + 1) && isCited(to + 1)) to++;
  while (to - from + 1 < SENTENCES_QUOTED && goesOn(from) && isCited(from - 1)) from--;
  const quotes = range(from, to + 1).map((passage) => RegExp.escape(passageOf({ ...first, passage }).quote));
  return new RegExp(quotes.join("\\s*")).exec(signalOf(first).body)?.[0] ?? passageOf(first).quote;
}

/** The model knows which Thursday is meant, and code the time of day. Nothing, if the words are in no message. */
function dueOf({ words, date }: NonNullable<Proposed["due"]>, cited: Cited[], zone: string): Due | undefined {
  const around = uniq(cited.map(({ stretch }) => stretch)).flatMap((stretch) =>
    [{ passage: 0 }, ...stretch.lines].map(({ passage }) => ({ stretch, passage })),
  );
  const said = [...cited, ...around].find((it) => fold(words) && fold(passageOf(it).text).includes(fold(words)));
  if (!said) return undefined;
  const { at } = signalOf(said);
  const [resolved, day] = [resolveDeadline(words, at, zone), localDate(at, zone)];
  const isPlausible = date >= addDays(day, -DEADLINE.before) && date <= addDays(day, DEADLINE.after);
  if (!z.iso.date().safeParse(date).success || !isPlausible) return resolved;
  return resolved && localDate(resolved, zone) === date ? resolved : date;
}

/** A finding whose words, people and tasks are all in what the model read. */
interface Sound extends Omit<Proposed, "lines" | "tasks" | "due"> {
  cited: Cited[];
  tasks: Offer[];
  due?: Due;
  flaws: string[];
}

/** Each field that has no ground is left out, with a flaw that says so. */
function soundOf(
  proposed: Proposed,
  lines: Map<number, Cited>,
  offers: Offer[],
  read: string,
  options: CheckOptions,
): Sound {
  const cited = compact(uniq(proposed.lines).map((number) => lines.get(number)));
  const tasks = compact(uniq(proposed.tasks).map((id) => offers[id - 1]));
  const name = proposed.owner?.trim().replace(/^@/, "") || null;
  const isKnown = name !== null && (read.includes(fold(name)) || options.directory(name) !== undefined);
  const due = proposed.due && cited.length ? dueOf(proposed.due, cited, options.zone) : undefined;
  const title = titleOf(plain(proposed.title));
  // A text may spell out a small number, or call a day "Friday".
  const isTitled = !flawIn(title) && inventedIn(title.toLowerCase(), read).every((figure) => figure.length <= 2);
  const flaws = compact([
    cited.length < uniq(proposed.lines).length && "It cites a line that it was not shown.",
    tasks.length < uniq(proposed.tasks).length && "It names a task that it was not shown.",
    name && !isKnown && "It names a person who is neither in the text nor in the team.",
    cited.length > 0 && proposed.due && !due && "Its deadline is not in the text.",
    cited.length > 0 && !isTitled && "Its title says nothing, or has a figure or an address that is not in the text.",
  ]);
  const fallback = titleOf(cited[0] ? passageOf(cited[0]).text : "");
  return { ...proposed, cited, tasks, due, flaws, owner: isKnown ? name : null, title: isTitled ? title : fallback };
}

function partsOf(sound: Sound, places: Map<number, number>, judge: string): Part[] {
  const { cited, title, state, level, type, owner, due, flaws } = sound;
  const isSure = state === "open" && flaws.length === 0;
  return [...Map.groupBy(cited, signalOf)].flatMap(([signal, own], at) => {
    const [first] = own as [Cited];
    const { reading, talk } = first.stretch;
    const passages = own.map(({ passage }) => passage);
    const finding: Part["finding"] = {
      role: roleOf(sound, title),
      title: at === 0 ? title : titleOf(passageOf(first).text),
      type: signal.type ?? type,
      ...rate(signal, () => URGENCIES[level]),
      state: "open",
      starts_in: isSure ? "todo" : "triage",
      confidence: CONFIDENCE[isSure ? "sure" : "unsure"],
      ...{ judge, made_by: "model", quote: quoteOf(own) },
      context: contextOf(reading.conversation, passages),
      gist: gistOf(reading.conversation, passages, at === 0),
      ...(at === 0 ? { assignee: owner ?? signal.assignee, due: due ?? signal.due } : { supports: true }),
      ...(state === "done" && { settles: true }),
    };
    const runs = reading.runs.map((run) => run.map((place) => places.get(talk[place]?.number ?? -1) as number));
    return inEachCopy({ message: passageOf(first).message, finding }, runs);
  });
}

/** Whether joining the task as mere evidence would lose what the finding says of its level or deadline. */
function bringsNews({ state, level, due }: Sound, task: Offer, zone: string): boolean {
  const isGraver = levels.indexOf(level) < Math.min(levels.indexOf(levelOf(task)), levels.indexOf("normal"));
  const isSooner = due !== undefined && (!task.due || dueInstant(due, zone) < dueInstant(task.due, zone));
  return state !== "done" && (isGraver || isSooner);
}

function linesOf({ stretches }: Batch): Map<number, Cited> {
  return new Map(
    stretches.flatMap((stretch) => stretch.lines.map(({ number, passage }) => [number, { stretch, passage }])),
  );
}

export function judgeOf(model: string): string {
  return `${model}, prompt ${verdictPrompt.version}`;
}

/** `offers` are the tasks of the input. A reply that was cut off, or that cites what is not there, withdraws nothing. */
export function checkVerdicts(
  { work, cutOff }: { work: Proposed[]; cutOff: boolean },
  input: VerdictInput,
  offers: Offer[],
  options: CheckOptions,
): CheckedReview {
  const { batch } = input;
  const [lines, judge] = [linesOf(batch), judgeOf(options.model)];
  const read = fold(
    JSON.stringify(verdictPrompt.data(input))
      .replace(/\\n|\[\d+\]/g, " ")
      .replaceAll('\\"', '"'),
  );
  const all = work.map((proposed) => soundOf(proposed, lines, offers, read, options));

  const stretchOf = new Map(batch.stretches.flatMap((it) => messagesOf(it).map(({ number }) => [number, it])));
  const messages = batch.stretches.flatMap(messagesOf);
  const earlier = messages.flatMap((message) => message.earlier ?? []);
  const foundAt = (cited: Cited): Finding[] =>
    earlier.filter(
      ({ source_id, role, dropped, quote }) =>
        source_id === signalOf(cited).id && role !== "remark" && !dropped && quote.includes(passageOf(cited).quote),
    );
  // A finding with a flaw gives way to the built-in one, if there is one.
  const standIns = new Map(all.map((sound) => [sound, sound.flaws.length ? sound.cited.flatMap(foundAt) : []]));
  const accepted = all.filter((sound) => sound.cited.length > 0 && !standIns.get(sound)?.length);
  const isPartial = cutOff || all.some(({ cited, tasks }) => cited.length + tasks.length === 0);
  const covered = new Set(accepted.flatMap(({ cited }) => cited.flatMap(foundAt)));
  const stoodIn = new Set([...standIns.values()].flat());
  const spared = earlier.filter(
    (candidate) =>
      stoodIn.has(candidate) ||
      (isPartial && candidate.role !== "remark" && !covered.has(candidate)) ||
      (candidate.role !== "remark" && !holds(stretchOf.get(candidate.signal) as Stretch, candidate.quote)),
  );

  const talk = messages.map((message): Message => ({ ...message, spared }));
  const places = new Map(talk.map(({ number }, at) => [number, at]));
  const slotted = withSlots(
    accepted.map((sound) => partsOf(sound, places, judge)),
    talk,
    options,
  );
  const keys = slotted.map((parts) => keyOf(parts, talk));
  const candidates = findingsByMessage(slotted, keys, talk).flatMap((found, at) =>
    talkCandidates(talk[at] as Message, found, options, { judge, made_by: "model" }),
  );
  for (const { marks } of candidates) marks.reviewed = true;

  const review: CheckedReview = {
    ...{ model: options.model, candidates, spared, deferred: [], flaws: uniq(all.flatMap(({ flaws }) => flaws)) },
    shown: offers.map(({ id }) => id),
    about: new Map(),
    joins: batch.isMail ? [] : all.filter(({ flaws }) => !flaws.length).map(({ tasks }) => tasks.map(({ id }) => id)),
  };
  accepted.forEach((sound, at) => {
    const [task] = sound.tasks;
    if (!task) return;
    const isLinked = task.candidates.some(({ signal }) => places.has(signal));
    const isBounded = batch.isMail && !isLinked;
    if (isBounded && bringsNews(sound, task, options.zone))
      review.deferred.push(talk[slotted[at]?.[0]?.message ?? 0]?.number as number);
    else review.about.set(keys[at] as string, { task: task.id, isEvidence: isBounded });
  });
  return review;
}
