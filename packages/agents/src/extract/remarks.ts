// Talk in which the judge finds no work, or which it is not asked about.
import type { Finding, Signal } from "@muster/schema";
import { itemGist } from "../language/gist.ts";
import { excerpt, plain } from "../language/sentences.ts";
import { cut } from "../language/title.ts";
import { rate, urgencyOfItem } from "./classify.ts";
import { openingLine } from "./explicit.ts";
import { isAlarm, type MailText, noiseIn, ownWords } from "./noise.ts";

/** "Refs MU-7" in a commit: work on the task that does not finish it. */
const REFERS_TO_TASK = /\brefs?:? MU-\d/i;

function isCommit({ closes, automated, title, body }: Signal): boolean {
  return closes !== undefined || (automated === true && REFERS_TO_TASK.test(`${title}\n${body}`));
}

/** Whether a language model may say what work it holds. Unlike the built-in judge, that reads programs' mail too. */
export function isReviewable(signal: Signal): boolean {
  const isBareNote = signal.kind === "note" && signal.thread === undefined && !signal.body.trim();
  return !isBareNote && !isCommit(signal) && alarmIn(signal).length === 0;
}

export function isJudged(signal: Signal): boolean {
  return !noiseIn(signal) && isReviewable(signal);
}

/** What a monitor says by mail or chat. Its advice to the reader is no work of its own. */
export function alarmIn(signal: Signal): Omit<Finding, "slot">[] {
  if (isCommit(signal) || !noiseIn(signal) || !isAlarm(signal)) return [];
  const quote = openingLine(signal);
  const title = cut(plain(quote));
  const rating = rate(signal, () => urgencyOfItem(title, signal.body));
  const isCritical = rating.urgency === "critical";
  return [
    {
      ...{ role: "report", title, type: isCritical ? "incident" : "bug", ...rating, state: "open" },
      ...{ starts_in: isCritical ? "todo" : "triage", confidence: 0.6 },
      ...{ quote, context: excerpt(signal.body), gist: itemGist(signal) },
    },
  ];
}

/** What is left of a signal that asks for nothing. It can join a task, and never starts one. */
export function remarkOn(signal: Signal, mailText: MailText): Finding {
  const text = ownWords(signal, mailText);
  const quote = openingLine(text ? { id: signal.id, title: "", body: text } : signal);
  const empty = text ? undefined : "It holds only quoted history or pasted code.";
  return {
    slot: "remark",
    role: "remark",
    title: cut(plain(quote)),
    type: "chore",
    urgency: "medium",
    urgency_from: "default",
    state: "open",
    starts_in: "triage",
    confidence: 0.45,
    quote,
    context: excerpt(text),
    dropped: isCommit(signal) ? undefined : (noiseIn(signal) ?? empty),
  };
}
