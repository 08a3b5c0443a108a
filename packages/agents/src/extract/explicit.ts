import { DAY, type Finding, type Instant, type Signal, type TaskType } from "@muster/schema";
import { uniq } from "es-toolkit";
import { asksIn } from "./asks.ts";
import { deadlineIn, resolveDeadline } from "./due.ts";
import { reportsFault } from "./faults.ts";
import { isSelfContained } from "./reference.ts";
import { sentencesOf } from "./sentences.ts";
import { typeOfLabels, typeOfTitle } from "./task-type.ts";
import { cut, flawIn, statementTitle, workTitle } from "./title.ts";
import { rate, urgencyOfItem, urgencyOfWords } from "./urgency.ts";

const STALE_AFTER = 30 * DAY;
const OPENING = 2000;

/** An issue, pull request or alert, and the reviews that it asks for. */
export function itemFindings(signal: Signal, now: Instant): Finding[] {
  const quote = cut(signal.title.trim()) || openingLine(signal);
  const title = quote.replace(/\s+/g, " ");
  const rating = rate(signal, () => urgencyOfItem(title, signal.body));
  const isLive = signal.kind === "alert" || (rating.urgency === "critical" && rating.urgency_from === "words");
  const isStale = signal.kind !== "alert" && Date.parse(now) - Date.parse(signal.at) > STALE_AFTER;
  const item: Finding = {
    slot: "item",
    role: "item",
    title,
    type: typeOf(signal, title, isLive) ?? (signal.kind === "issue" ? "bug" : "chore"),
    ...rating,
    state: signal.state,
    starts_in: isStale || signal.state === "backlog" ? "backlog" : "todo",
    confidence: 1,
    quote: quote.replace(/…$/, ""),
    assignee: signal.assignee,
    due: signal.due,
  };
  return [item, ...uniq(signal.reviewers ?? []).map((reviewer) => review(item, reviewer))];
}

function review(item: Finding, reviewer: string): Finding {
  return {
    ...item,
    slot: `review:${reviewer}`,
    role: "review",
    title: cut(`Review: ${item.title}`),
    type: "review",
    // That the author is at work does not mean that the reviewer is.
    state: item.state === "in_progress" ? "open" : item.state,
    assignee: reviewer,
  };
}

/** Something that a person wrote down in order to have a task. */
export function captureFinding(signal: Signal, zone: string): Finding {
  const text = `${signal.title}\n${signal.body.slice(0, OPENING)}`;
  const [first] = sentencesOf(text);
  const line = first?.text ?? "";
  const [ask] = reportsFault(line) ? [] : asksIn(line);
  const tidied = ask || !reportsFault(line) ? workTitle(ask?.work ?? line) : statementTitle(line);
  const isPoor = flawIn(tidied) || !isSelfContained(tidied);
  const title =
    signal.title.trim() && !signal.capture ? cut(signal.title.trim()) : isPoor ? openingLine(signal) : tidied;
  const deadline = reportsFault(line) ? undefined : deadlineIn(line);
  const rating = rate(signal, () => urgencyOfWords(text));
  return {
    slot: "capture",
    role: "capture",
    title,
    type: typeOf(signal, title, rating.urgency === "critical") ?? (reportsFault(line) ? "bug" : "chore"),
    ...rating,
    state: signal.state,
    starts_in: signal.state === "backlog" ? "backlog" : "todo",
    confidence: 1,
    quote: first?.quote ?? "",
    assignee: signal.assignee ?? (ask?.who === "speaker" ? signal.author : ask?.name),
    due: signal.due ?? (deadline && resolveDeadline(deadline, signal.at, zone)),
  };
}

function typeOf(signal: Signal, title: string, isLive: boolean): TaskType | undefined {
  const stated = signal.type ?? typeOfLabels(signal.labels);
  if (stated) return stated;
  const worded = typeOfTitle(title);
  return isLive && worded !== "security" ? "incident" : worded;
}

export function openingLine({ title, body, id }: Signal): string {
  return cut((title.trim() || body.trimStart()).slice(0, OPENING).split("\n", 1)[0]?.trim() || id);
}
