import { type LinearModel, margin } from "../language/linear.ts";
import { type Ask, asksIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import { speechFeatures } from "./learned/speech-features.ts";
import { assignmentIn, orderIn } from "./orders.ts";
import { findPerson } from "./people.ts";
import { isSelfContained, isVague, leadIn, withTopic } from "./reference.ts";
import { flawIn, statementTitle, workTitle } from "./title.ts";
import type { Utterance } from "./turns.ts";
import { urgencyOfWords } from "./urgency.ts";
import { isLasting, soundsLikeWork } from "./verbs.ts";

/** Up to this many sentences a meeting is a stand-up, where "I'll…" is about the day and not about the meeting. */
const SHORT_MEETING = 100;
const AGREES = /^(?:sure|yes|yeah|yep|ok(?:ay)?|will do|on it|can do|of course|absolutely|no problem)\b/i;

/** An utterance in its meeting. */
interface Moment extends Utterance {
  before: Utterance[];
  after: Utterance[];
  speakers: Set<string>;
  isShort: boolean;
  /** The speech model classes it as an action item. */
  isHeard: boolean;
}

/** The action items of a transcript: those put in so many words, and in a long one those that the model hears. */
export function readTranscript(utterances: Utterance[], model: LinearModel): Clue[] {
  const speakers = new Set(utterances.map(({ speaker }) => speaker));
  const isShort = utterances.length <= SHORT_MEETING;
  const heard = isShort ? [] : speechFeatures(utterances, (features) => margin(model, features) > 0);
  const clues: Clue[] = [];
  utterances.forEach((utterance, at) => {
    const [before, after] = [utterances.slice(Math.max(0, at - 3), at), utterances.slice(at + 1, at + 4)];
    const moment = { ...utterance, before, after, speakers, isShort, isHeard: heard[at] ?? false };
    const asks = asksAt(moment);
    if (asks.length === 0) clues.push(...unspoken(moment));
    for (const ask of asks) {
      const last = clues.at(-1);
      if (last && answers(ask, last, moment)) accept(last, requestClue(ask, moment));
      else if (isWork(ask, moment)) clues.push(requestClue(ask, moment));
    }
  });
  return clues;
}

function asksAt({ text, isShort, speakers }: Moment): Ask[] {
  const asks = asksIn(text);
  if (asks.length > 0 || !isShort) return asks;
  const assigned = assignmentIn(text).filter(({ name = "" }) => findPerson(name, speakers));
  return assigned.length > 0 ? assigned : orderIn(text).filter(({ firm }) => firm);
}

function isWork({ work, firm, who, name }: Ask, { isShort, isHeard }: Moment): boolean {
  const hasDeadline = deadlineIn(work) !== undefined;
  if (isShort) return soundsLikeWork(work) || (firm && (hasDeadline || name !== undefined || isVague(workTitle(work))));
  const isOwned = who === "speaker" || name !== undefined;
  return isHeard || (firm && isLasting(work) && isSelfContained(workTitle(work)) && (hasDeadline || isOwned));
}

/** "Sure, I'll do that tomorrow" is about the work that was just raised. */
function answers({ work, who }: Ask, last: Clue, { before }: Moment): boolean {
  const isAboutIt =
    (who === "speaker" || (last.role === "report" && isVague(workTitle(work)))) &&
    (!isSelfContained(workTitle(work)) || /^\S+ (?:it|that)\b/.test(work));
  return isAboutIt && before.some(({ quote }) => quote === last.quote);
}

function accept(raised: Clue, answer: Clue): void {
  raised.assignee = answer.assignee ?? raised.assignee;
  raised.deadline = answer.deadline ?? raised.deadline;
  raised.certain = answer.certain;
}

/** Work that nobody put as a request: what the model hears, and faults. */
function unspoken(moment: Moment): Clue[] {
  const { text, isHeard, isShort } = moment;
  const isFault = (isShort || urgencyOfWords(text) === "critical") && reportsFault(text);
  if (!isFault && !isHeard) return [];
  return [{ ...setting(moment), role: isFault ? "report" : "request", title: statementTitle(text), certain: false }];
}

function requestClue(ask: Ask, moment: Moment): Clue {
  const title = workTitle(ask.work);
  const assignee = ownerOf(ask, moment);
  return {
    ...setting(moment),
    role: "request",
    title:
      isSelfContained(title) && !flawIn(title) ? title : withTopic(title, [leadIn(ask), moment.before.at(-1)?.text]),
    certain: ask.firm && assignee !== undefined && (ask.who !== "named" || moment.speakers.has(assignee)),
    assignee,
    deadline: deadlineIn(ask.work) ?? deadlineIn(ask.before?.split(/[,;] |\band /).at(-1) ?? ""),
  };
}

function setting(moment: Moment): Pick<Clue, "medium" | "quote" | "context" | "tone"> {
  const around = [...moment.before.slice(-2), moment, ...moment.after.slice(0, 2)];
  const context = around.map(({ speaker, quote }) => `${speaker}: ${quote}`).join("\n");
  return { medium: "speech", quote: moment.quote, context, tone: moment.text };
}

/** A request that names nobody belongs to whoever says yes to it. */
function ownerOf({ who, name }: Ask, { speaker, after, speakers }: Moment): string | undefined {
  if (who === "speaker") return speaker || undefined;
  if (name) return findPerson(name, speakers) ?? name;
  const answer = after.find((other) => other.speaker !== speaker);
  return who === "listener" && answer && AGREES.test(answer.text) ? answer.speaker : undefined;
}
