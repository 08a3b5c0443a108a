import { type LinearModel, margin } from "../language/linear.ts";
import type { Utterance } from "../language/sentences.ts";
import { isLasting, soundsLikeWork } from "../language/verbs.ts";
import { asksIn, type RequestPhrase } from "./asks.ts";
import { urgencyOfWords } from "./classify.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import type { Hit } from "./hits.ts";
import { speechFeatures } from "./learned/models.ts";
import { assignmentIn, orderIn } from "./orders.ts";
import { findPerson } from "./people.ts";
import { flawIn, isSelfContained, isVague, leadIn, statementTitle, withTopic, workTitle } from "./title.ts";

/** Up to this many sentences a meeting is a stand-up, where "I'll…" is about the day and not about the meeting. */
const SHORT_MEETING = 100;
const AGREES = /^(?:sure|yes|yeah|yep|ok(?:ay)?|will do|on it|can do|of course|absolutely|no problem)\b/i;

/** An utterance in its meeting. */
interface UtteranceInContext extends Utterance {
  before: Utterance[];
  after: Utterance[];
  speakers: Set<string>;
  isShort: boolean;
  /** The speech model classes it as an action item. */
  isPredicted: boolean;
}

/** The action items of a transcript: those put in so many words, and in a long one those that the model predicts. */
export function readTranscript(utterances: Utterance[], model: LinearModel): Hit[] {
  const speakers = new Set(utterances.map(({ speaker }) => speaker));
  const isShort = utterances.length <= SHORT_MEETING;
  const predicted = isShort ? [] : speechFeatures(utterances, (features) => margin(model, features) > 0);
  const hits: Hit[] = [];
  utterances.forEach((utterance, at) => {
    const [before, after] = [utterances.slice(Math.max(0, at - 3), at), utterances.slice(at + 1, at + 4)];
    const current = { ...utterance, before, after, speakers, isShort, isPredicted: predicted[at] ?? false };
    const asks = asksAt(current);
    if (asks.length === 0) hits.push(...impliedWork(current));
    for (const ask of asks) {
      const last = hits.at(-1);
      if (last && answers(ask, last, current)) accept(last, requestHit(ask, current));
      else if (isWork(ask, current)) hits.push(requestHit(ask, current));
    }
  });
  return hits;
}

function asksAt({ text, isShort, speakers }: UtteranceInContext): RequestPhrase[] {
  const asks = asksIn(text);
  if (asks.length > 0 || !isShort) return asks;
  const assigned = assignmentIn(text).filter(({ name = "" }) => findPerson(name, speakers));
  return assigned.length > 0 ? assigned : orderIn(text).filter(({ firm }) => firm);
}

function isWork({ work, firm, who, name }: RequestPhrase, { isShort, isPredicted }: UtteranceInContext): boolean {
  const hasDeadline = deadlineIn(work) !== undefined;
  if (isShort) return soundsLikeWork(work) || (firm && (hasDeadline || name !== undefined || isVague(workTitle(work))));
  const isOwned = who === "speaker" || name !== undefined;
  return isPredicted || (firm && isLasting(work) && isSelfContained(workTitle(work)) && (hasDeadline || isOwned));
}

/** "Sure, I'll do that tomorrow" is about the work that was just raised. */
function answers({ work, who }: RequestPhrase, last: Hit, { before }: UtteranceInContext): boolean {
  const isAboutIt =
    (who === "speaker" || (last.role === "report" && isVague(workTitle(work)))) &&
    (!isSelfContained(workTitle(work)) || /^\S+ (?:it|that)\b/.test(work));
  return isAboutIt && before.some(({ quote }) => quote === last.quote);
}

function accept(raised: Hit, answer: Hit): void {
  raised.assignee = answer.assignee ?? raised.assignee;
  raised.deadline = answer.deadline ?? raised.deadline;
  raised.certain = answer.certain;
}

/** Work that nobody put as a request: what the model predicts, and faults. */
function impliedWork(current: UtteranceInContext): Hit[] {
  const { text, isPredicted, isShort } = current;
  const isFault = (isShort || urgencyOfWords(text) === "critical") && reportsFault(text);
  if (!isFault && !isPredicted) return [];
  return [{ ...setting(current), role: isFault ? "report" : "request", title: statementTitle(text), certain: false }];
}

function requestHit(ask: RequestPhrase, current: UtteranceInContext): Hit {
  const title = workTitle(ask.work);
  const assignee = ownerOf(ask, current);
  return {
    ...setting(current),
    role: "request",
    title:
      isSelfContained(title) && !flawIn(title) ? title : withTopic(title, [leadIn(ask), current.before.at(-1)?.text]),
    certain: ask.firm && assignee !== undefined && (ask.who !== "named" || current.speakers.has(assignee)),
    assignee,
    deadline: deadlineIn(ask.work) ?? deadlineIn(ask.before?.split(/[,;] |\band /).at(-1) ?? ""),
  };
}

function setting(current: UtteranceInContext): Pick<Hit, "medium" | "quote" | "context" | "wording"> {
  const around = [...current.before.slice(-2), current, ...current.after.slice(0, 2)];
  const context = around.map(({ speaker, quote }) => `${speaker}: ${quote}`).join("\n");
  return { medium: "speech", quote: current.quote, context, wording: current.text };
}

/** A request that names nobody belongs to whoever says yes to it. */
function ownerOf({ who, name }: RequestPhrase, { speaker, after, speakers }: UtteranceInContext): string | undefined {
  if (who === "speaker") return speaker || undefined;
  if (name) return findPerson(name, speakers) ?? name;
  const answer = after.find((other) => other.speaker !== speaker);
  return who === "listener" && answer && AGREES.test(answer.text) ? answer.speaker : undefined;
}
