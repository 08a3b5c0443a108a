import {
  type Candidate,
  type Instant,
  type Overrides,
  type Similar,
  type Status,
  type Task,
  type TaskFields,
  type TaskLink,
  type TaskSummary,
  taskKey,
  tiers,
} from "@muster/schema";
import { pick, uniqBy } from "es-toolkit";
import { bySourceOrder } from "./order.ts";

export interface TaskRecord extends TaskFields {
  id: number;
  version: number;
  owner: string | null;
  overrides: Overrides;
  parent?: number | null;
  skills?: string[];
  holder: string | null;
  lease_until?: Instant | null;
  start_at: Instant | null;
  closed_at: Instant | null;
  failures: number;
  score: number;
  reasons: string[];
  blocked_by: number[];
  candidates: Candidate[];
}

interface TaskDetails extends Pick<Task, "description" | "audit" | "factors" | "scored_by" | "comments"> {
  merged: { id: number; title: string; description: string }[];
  similar: (Similar & { title: string })[];
  links: (TaskLink & { title: string; status: Status })[];
}

function sourcesOf(task: TaskRecord): Candidate[] {
  return uniqBy(task.candidates.toSorted(bySourceOrder), (candidate) => candidate.signal);
}

function nameSource({ source, source_id, kind, url }: Candidate): TaskSummary["signals"][number] {
  return { source, id: source_id, kind, url: url ?? null };
}

export function summarize(task: TaskRecord): TaskSummary {
  return {
    id: taskKey(task.id),
    ...pick(task, ["title", "status", "kind", "type", "urgency", "assignee", "due", "estimate_minutes", "labels"]),
    ...pick(task, ["hidden", "confidence", "score", "reasons"]),
    live: task.tier === tiers.live,
    pinned: task.overrides.pinned ?? false,
    private: task.owner !== null,
    blocked_by: task.blocked_by.map(taskKey),
    deliverable: task.kind === "scout" ? "report" : "pr",
    parent: task.parent ? taskKey(task.parent) : null,
    skills: task.skills ?? [],
    lease_until: task.lease_until ?? null,
    ...pick(task, ["waiting_on", "probably_done", "notice", "holder", "start_at", "failures"]),
    ...pick(task, ["opened_at", "closed_at", "version"]),
    signals: sourcesOf(task).map(nameSource),
  };
}

export function present(task: TaskRecord, details: TaskDetails): Task {
  return {
    ...summarize(task),
    ...pick(details, ["description", "audit", "factors", "scored_by", "comments"]),
    merged: uniqBy(details.merged, ({ title, description }) => `${title}\n${description}`)
      .filter(({ title, description }) => title !== task.title || description !== details.description)
      .map((words) => ({ ...words, id: taskKey(words.id) })),
    // Only a store has goals.
    goal_chain: [],
    goal_source: "none",
    signals: sourcesOf(task).map((candidate) => ({
      ...nameSource(candidate),
      quote: candidate.quote,
      author: candidate.author ?? null,
      at: candidate.at,
      joined: candidate.joined ?? null,
      made_by: candidate.made_by ?? "rules",
    })),
    similar: details.similar.map((similar) => ({ ...similar, id: taskKey(similar.id) })),
    links: details.links.map(({ task: from, other, ...link }) =>
      from === task.id
        ? { id: taskKey(other), ...link, direction: "to" }
        : { id: taskKey(from), ...link, direction: "from" },
    ),
  };
}
