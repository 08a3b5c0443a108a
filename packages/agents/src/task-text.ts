import { type Candidate, isHidden, type TaskDocument, taskKey } from "@muster/schema";
import { uniq } from "es-toolkit";
import { maskedOpening } from "./model/credentials.ts";
import { bySourceOrder } from "./order.ts";

/** Beyond these, more text says little more about a task, and only costs time. */
export const SOURCES_READ = 30;
export const CHARACTERS_READ = 20_000;
const START_JUDGED = 4000;
const END_JUDGED = 2000;

/** A hidden candidate contributes only its own passage: the rest of the meeting or mail is other work. */
export function passageOf(candidate: Candidate): string | null {
  return isHidden(candidate.role) ? (candidate.context ?? candidate.quote) : null;
}

/** All that was said of a task, for the agents that judge it. Each candidate comes with its signal's body. */
export function taskText(
  task: { title: string; description: string | null },
  sources: { candidate: Candidate; body: string }[],
  comments: string[],
): string {
  const said = sources
    .toSorted((a, b) => bySourceOrder(a.candidate, b.candidate))
    .flatMap(({ candidate, body }) => passageOf(candidate) ?? [candidate.title, body.slice(0, CHARACTERS_READ)]);
  return uniq([task.description, ...said, ...comments])
    .filter((text) => text && text !== task.title)
    .join("\n\n");
}

/** What Audit and Rank read of a long text: the report at its start and the latest comments at its end. */
export function withoutMiddle(text: string): string {
  return text.length <= START_JUDGED + END_JUDGED
    ? text
    : `${text.slice(0, START_JUDGED)}\n\n${text.slice(-END_JUDGED)}`;
}

/** A batch must fit the 4,096 tokens of context that a local server often has. */
const CHARACTERS_SENT = 900;

/** A task as a model reads it. The clock changes none of this, so an opinion lasts until the task itself changes. */
export function briefOf({ id, title, type, urgency, due, text }: TaskDocument): object {
  return { id: taskKey(id), title, type, urgency, due, text: maskedOpening(text, CHARACTERS_SENT) };
}
