import type { ResearchSource, Search } from "@muster/agents/research/inquiry";
import { redact } from "@muster/agents/research/safety/screen";
import { taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import type { MemberStore } from "@muster/store/store";
import { keyBy, union } from "es-toolkit";
import { CHARACTERS_INDEXED, queryFor, wordsSought } from "../indexing.ts";
import { bestOf, findByTerms } from "../queue/search.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";

const MATCHES_OF_A_QUERY = 200;
const READ = { signals: 60, tasks: 30 };
/** The best matches are followed to the rest of their tasks and threads. */
const FOLLOWED = 8;
/** The part of an id by which people call it. */
const REFERENCE = /[#!]\d{1,12}$|^[A-Z]{1,20}-\d{1,12}$/i;
const TITLE_LENGTH = 60;
const OVERFLOW = new RegExp(`(?<=^.{${TITLE_LENGTH}}).+`, "su");

type FoundSignal = Awaited<ReturnType<MemberStore["reports"]["signalsToRead"]>>[number];
type FoundTask = TaskRow & { blocked_by: number[]; aliases: string[] };

/** All of the concepts, all but one, and each alone. */
function queriesFor(concepts: string[][]): string[] {
  const each = concepts
    .map((forms) => forms.flatMap(wordsSought).map((word) => queryFor([word])))
    .filter((queries) => queries.length)
    .map((queries) => `(${queries.join(" | ")})`);
  const together = [each, ...each.map((_, left) => each.toSpliced(left, 1))].map((some) => some.join(" & "));
  return union(together, each).filter(Boolean);
}

/** The ids of the signals that share a task or a thread with these. Those that the actor may not see are never loaded. */
function tiedTo(context: Context, signals: FoundSignal[], tasks: number[]): Promise<number[]> {
  const followed = union(tasks, signals.flatMap(({ task_ids }) => task_ids).slice(0, FOLLOWED));
  const messages = signals.filter(({ kind }) => kind === "message" || kind === "email").map(({ id }) => id);
  return asSystem(context).store.reports.tiedSignals(followed, messages);
}

async function commentsOn({ store }: Context, tasks: Record<number, FoundTask>): Promise<ResearchSource[]> {
  const rows = await store.reports.commentsToRead(Object.keys(tasks).map(Number));
  return rows.map(({ task_id, author, owner, text, at }) => {
    const { origin, provenance, ...source } = sourceOfTask(tasks[task_id] as FoundTask);
    const isPrivate = provenance.isPrivate || owner !== null;
    return {
      ...source,
      text,
      origin: { ...origin, kind: "comment", author, at },
      provenance: { ...provenance, isPrivate },
    };
  });
}

/** Searches what the context's actor may see, and with no actor what is shared. A scout task is no source for itself. */
export function searchAs(context: Context, scout: number | null = null): Search {
  const { reports } = context.store;
  return async (concepts, named) => {
    const matches = await Promise.all(
      queriesFor(concepts).map((query) => findByTerms(context, query, MATCHES_OF_A_QUERY)),
    );
    const best = (of: "signals" | "tasks"): number[] =>
      bestOf(
        matches.map((match) => match[of]),
        READ[of],
      );
    const matched = await reports.signalsToRead(best("signals"), CHARACTERS_INDEXED);
    const tied = await tiedTo(context, matched.slice(0, FOLLOWED), [...named, ...best("tasks").slice(0, FOLLOWED)]);
    const further = tied.filter((id) => !matched.some((known) => known.id === id));
    const signals = [...matched, ...(await reports.signalsToRead(further, CHARACTERS_INDEXED))];
    const loaded = await reports.tasksToRead([
      ...named,
      ...best("tasks"),
      ...signals.flatMap(({ task_ids }) => task_ids),
    ]);
    const rows = loaded.map((task) => ({
      ...task,
      aliases: signals.filter(({ id }) => id === task.lead_signal).flatMap(aliasesOf),
    }));
    const tasks = keyBy(rows, ({ id }) => id);
    const lead = scout === null ? undefined : tasks[scout]?.lead_signal;
    return [
      ...signals.filter(({ id }) => id !== lead).map((signal) => sourceOfSignal(signal, tasks)),
      ...rows.filter(({ id }) => id !== scout).map(sourceOfTask),
      ...(await commentsOn(context, tasks)),
    ];
  };
}

function aliasesOf({ source_id, keys }: FoundSignal): string[] {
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

function sourceOfSignal(signal: FoundSignal, tasks: Record<number, FoundTask>): ResearchSource {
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

function sourceOfTask(task: FoundTask): ResearchSource {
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
