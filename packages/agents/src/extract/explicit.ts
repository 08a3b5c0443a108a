import { DAY, type Finding, type Instant, type Signal, type TaskType } from "@muster/schema";
import { uniq, upperFirst } from "es-toolkit";
import { excerpt, sentencesOf } from "../language/sentences.ts";
import { cut, flawIn } from "../language/title.ts";
import { isCommand } from "../language/verbs.ts";
import { rate, typeOfLabels, typeOfTitle, urgencyOfItem, urgencyOfWords } from "./classify.ts";
import { deadlineIn, resolveDeadline } from "./due.ts";
import { mentioned } from "./people.ts";

const STALE_AFTER = 30 * DAY;
const REMINDER = /^remind me to /i;

/** An issue, pull request or alert, and the reviews that it asks for. */
export function itemFindings(signal: Signal, now: Instant): Finding[] {
  const quote = openingLine(signal);
  const title = cut(quote);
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
    quote,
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
  const text = `${excerpt(signal.title)}\n${excerpt(signal.body)}`;
  const [first, second] = sentencesOf(text);
  const said = first?.text ?? "";
  const line = said.replace(REMINDER, "");
  const isFault = typeOfTitle(line) === "bug" && !isCommand(line);
  const title = captureTitle(signal, line);
  const deadline = isFault ? undefined : (deadlineIn(line) ?? deadlineIn(second?.text ?? ""));
  const rating = rate(signal, () => urgencyOfWords(text));
  return {
    slot: "capture",
    role: "capture",
    title,
    type: typeOf(signal, title, rating.urgency === "critical") ?? "chore",
    ...rating,
    state: signal.state,
    starts_in: signal.state === "backlog" ? "backlog" : "todo",
    confidence: 1,
    quote: first?.quote ?? "",
    assignee: signal.assignee ?? (line !== said ? signal.author : line.startsWith("@") ? mentioned(line) : undefined),
    due: signal.due ?? (deadline && resolveDeadline(deadline, signal.at, zone)),
  };
}

/** An order loses its deadline. Anything else stays whole, since its last words may name the host. */
function captureTitle(signal: Signal, line: string): string {
  if (!isCommand(line)) return flawIn(line) || signal.title ? cut(openingLine(signal)) : cut(line.replace(/\.$/, ""));
  const deadline = deadlineIn(line);
  return cut(upperFirst(deadline ? line.replace(` ${deadline}`, "") : line).replace(/\.$/, ""));
}

function typeOf(signal: Signal, title: string, isLive: boolean): TaskType | undefined {
  const stated = signal.type ?? typeOfLabels(signal.labels);
  if (stated) return stated;
  const worded = typeOfTitle(title);
  return isLive && worded !== "security" ? "incident" : worded;
}

/** The start of a signal's title or first line, word for word. */
export function openingLine({ title, body, id }: Pick<Signal, "title" | "body" | "id">): string {
  const [line] = excerpt(title.trim() || body.trimStart(), 300).split("\n", 1);
  return line?.trim() || id;
}
