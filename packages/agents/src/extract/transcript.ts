import { type Ask, asksIn, isVague, leansOnContext, orderIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import { type LinearModel, margin } from "./learned/linear.ts";
import { speechFeatures } from "./learned/speech-features.ts";
import { findPerson } from "./people.ts";
import { cut, flawIn, statementTitle, workTitle } from "./title.ts";
import type { Utterance } from "./turns.ts";
import { urgencyOfWords } from "./urgency.ts";
import { isLasting } from "./verbs.ts";

/** Up to here a meeting is a stand-up, in which "I'll…" is about the day. Beyond, it is mostly about the meeting. */
const SHORT_MEETING = 100;
const AGREES = /^(?:sure|yes|yeah|yep|ok(?:ay)?|will do|on it|can do|of course|absolutely|no problem)\b/i;

/** The action items of a transcript: those put in so many words, and those that the model hears. */
export function readTranscript(utterances: Utterance[], model: LinearModel): Clue[] {
  const speakers = new Set(utterances.map(({ speaker }) => speaker));
  const isShort = utterances.length <= SHORT_MEETING;
  const heard = speechFeatures(utterances, (features) => margin(model, features) > 0);
  const clues: Clue[] = [];
  utterances.forEach((utterance, at) => {
    const around = utterances.slice(Math.max(0, at - 2), at + 3);
    const base = {
      medium: "speech",
      quote: utterance.quote,
      context: around.map(({ speaker, quote }) => `${speaker}: ${quote}`).join("\n"),
      tone: utterance.text,
    } as const;
    const asks = [
      ...asksIn(utterance.text),
      ...(isShort ? [orderIn(utterance.text) ?? []].flat().filter(({ name }) => name) : []),
    ];
    const found = asks
      .filter((ask) => isPlain(ask, isShort) || (heard[at] && !isShort && !flawIn(workTitle(ask.work))))
      .flatMap((ask): Clue[] => {
        const assignee = ownerOf(ask, utterances.slice(at, at + 4), speakers);
        const title = titleOf(ask, utterances[at - 1]);
        const deadline = deadlineIn(ask.work) ?? deadlineIn(utterance.text);
        const last = clues.at(-1);
        // "Sure, I'll do that tomorrow" accepts the request just made.
        if (last && !isSelfContained(ask) && around.some(({ quote }) => quote === last.quote)) {
          if (ask.who === "speaker") last.assignee ??= assignee;
          last.deadline ??= deadline;
          return [];
        }
        return [
          { ...base, role: "request", title, certain: ask.firm && isKnown(assignee, speakers), assignee, deadline },
        ];
      });
    clues.push(...found);
    if (found.length > 0) return;
    if (isShort && urgencyOfWords(utterance.text) === "critical" && reportsFault(utterance.text)) {
      clues.push({ ...base, role: "report", title: statementTitle(utterance.text), certain: false });
    } else if (heard[at] && !isShort) {
      clues.push({ ...base, role: "request", title: statementTitle(utterance.text), certain: false });
    }
  });
  return clues;
}

function isPlain(ask: Ask, isShort: boolean): boolean {
  const hasDeadline = deadlineIn(ask.work) !== undefined;
  if (isShort) return isLasting(ask.work) || (ask.firm && (hasDeadline || ask.who !== "anyone"));
  const isOwned = ask.who === "speaker" || ask.name !== undefined;
  return ask.firm && isSelfContained(ask) && isLasting(ask.work) && (hasDeadline || isOwned);
}

function isSelfContained({ work }: Ask): boolean {
  const title = workTitle(work);
  return !isVague(title) && !leansOnContext(title);
}

function titleOf(ask: Ask, before: Utterance | undefined): string {
  const title = workTitle(ask.work);
  const topic = statementTitle(before?.text ?? "");
  return isSelfContained(ask) || flawIn(topic) ? title : cut(`${title}: ${topic}`);
}

/** A request that names nobody belongs to whoever says yes to it. */
function ownerOf({ who, name }: Ask, [asking, ...next]: Utterance[], speakers: Set<string>): string | undefined {
  if (who === "speaker") return asking?.speaker || undefined;
  if (name) return findPerson(name, speakers) ?? name;
  const answer = next.find(({ speaker }) => speaker !== asking?.speaker);
  return who === "listener" && answer && AGREES.test(answer.text) ? answer.speaker : undefined;
}

function isKnown(name: string | undefined, speakers: Set<string>): boolean {
  return name !== undefined && speakers.has(name);
}
