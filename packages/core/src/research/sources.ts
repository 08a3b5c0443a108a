import type { Source } from "@muster/agents/research/inquiry";
import { redact } from "@muster/agents/research/safety/screen";
import { type Instant, type SignalKind, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { union } from "es-toolkit";

/** The part of an id by which people call it. */
const REFERENCE = /[#!]\d{1,12}$|^[A-Z]{1,20}-\d{1,12}$/i;
const TITLE_LENGTH = 60;
const OVERFLOW = new RegExp(`(?<=^.{${TITLE_LENGTH}}).+`, "su");

export interface FoundSignal {
  id: number;
  source: string;
  source_id: string;
  owner: string | null;
  kind: SignalKind;
  title: string;
  body: string;
  at: Instant;
  author: string | null;
  url: string | null;
  thread: string | null;
  keys: string[] | null;
  task_ids: number[];
}

export type FoundTask = TaskRow & { blocked_by: number[]; aliases: string[] };

export function aliasesOf({ source_id, keys }: FoundSignal): string[] {
  return [source_id, ...(keys ?? [])].flatMap((name) => name.match(REFERENCE) ?? []);
}

function standingOf({ id, status, assignee, due, blocked_by }: FoundTask): string {
  const facts = [
    status === "triage" || status === "backlog" ? `in ${status}` : status.replace("todo", "to do").replace("_", " "),
    assignee ? `assigned to ${assignee}` : "unassigned",
    due && `due ${due}`,
    blocked_by.length > 0 && `waiting for ${blocked_by.map(taskKey).join(" and ")}`,
  ];
  return `${taskKey(id)} is ${facts.filter(Boolean).join(", ")}.`;
}

export function sourceOfSignal(signal: FoundSignal, tasks: Record<number, FoundTask>): Source {
  const { id, source, source_id, kind, title, body, author, at, url, task_ids } = signal;
  const task = task_ids.length === 1 && kind !== "meeting" ? tasks[task_ids[0] as number] : undefined;
  const opening = redact(body.slice(0, 50 * TITLE_LENGTH)).replace(OVERFLOW, "…");
  return {
    origin: {
      ...{ kind: "signal", title: title || opening, author, at, signal: { source, id: source_id } },
      url: url && /^https?:\/\//i.test(url) ? url : null,
      task_id: task ? taskKey(task.id) : null,
    },
    text: [title, body].filter(Boolean).join("\n\n"),
    standing: task && standingOf(task),
    aliases: union(aliasesOf(signal), task?.aliases ?? []),
    ties: [`${source} ${signal.thread ?? source_id}`, ...(task_ids.length === 1 ? task_ids.map(taskKey) : [])],
    isMixed: kind === "meeting" || task_ids.length > 1,
    provenance: { signal_ids: [id], task_ids, isPrivate: signal.owner !== null },
  };
}

export function sourceOfTask(task: FoundTask): Source {
  const { id, title, owner, aliases, opened_at: at } = task;
  return {
    origin: { kind: "task", title, author: null, at, url: null, task_id: taskKey(id), signal: null },
    text: [title, task.overrides.description].filter(Boolean).join("\n\n"),
    standing: standingOf(task),
    aliases,
    ties: [taskKey(id)],
    isMixed: false,
    provenance: { signal_ids: [], task_ids: [id], isPrivate: owner !== null },
  };
}
