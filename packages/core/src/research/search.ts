import { conversationsIn, isTalk } from "@muster/agents/extract/conversations";
import { noiseIn } from "@muster/agents/extract/noise";
import type { ResearchSource, Search } from "@muster/agents/research/inquiry";
import { readableOf } from "@muster/agents/research/passages";
import { redact } from "@muster/agents/research/safety/screen";
import { type Signal, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import { mailText } from "@muster/sources/mail/new-text";
import type { MemberStore } from "@muster/store/store";
import { difference, keyBy, union } from "es-toolkit";
import { CHARACTERS_INDEXED, queryFor, wordsSought } from "../indexing.ts";
import { bestOf, findByTerms } from "../queue/search.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { neighboursOf } from "../signals/conversations.ts";

const MATCHES_OF_A_QUERY = 200;
const READ = { signals: 60, tasks: 30, neighbours: 12 };
/** These are read whatever their words, since they may mean the same in others. */
const LATEST = { signals: 150, characters: 5000 };
/** The best matches are followed to the rest of their tasks and threads. */
const FOLLOWED = 8;
/** The part of an id by which people call it. */
const REFERENCE = /[#!]\d{1,12}$|^[A-Z]{1,20}-\d{1,12}$/i;
const TITLE_LENGTH = 60;
const OVERFLOW = new RegExp(`(?<=^.{${TITLE_LENGTH}}).+`, "su");

type FoundSignal = Awaited<ReturnType<MemberStore["reports"]["signalsToRead"]>>[number];
type FoundTask = TaskRow & { blocked_by: number[]; aliases: string[] };

/** All of the words, all but one, and each alone. */
function queriesFor(words: string[]): string[] {
  const each = words
    .map((word) => wordsSought(word).map((part) => queryFor([part])))
    .filter((queries) => queries.length)
    .map((queries) => `(${queries.join(" | ")})`);
  const together = [each, ...each.map((_, left) => each.toSpliced(left, 1))].map((some) => some.join(" & "));
  return union(together, each).filter(Boolean);
}

function messageOf(found: FoundSignal): { signal: Signal; owner: string | null; number: number; found: FoundSignal } {
  const { id: number, source_id: id, owner, author, thread, kind, source, title, body, at } = found;
  const signal = { id, source, kind, title, body, at, author: author ?? undefined, thread: thread ?? undefined };
  return { signal: { ...signal, state: "open" }, owner, number, found };
}

/** The ids of the signals that share a task or a conversation with these. Those that the actor may not see are never read. */
async function tiedTo(context: Context, signals: FoundSignal[], tasks: number[]): Promise<number[]> {
  const followed = union(tasks, signals.flatMap(({ task_ids }) => task_ids).slice(0, FOLLOWED));
  const messages = signals.filter(({ kind }) => kind === "message" || kind === "email");
  const system = asSystem(context);
  const [tied, neighbours] = await Promise.all([
    system.store.reports.tiedSignals(
      followed,
      messages.map(({ id }) => id),
    ),
    Promise.all(messages.map((message) => neighboursOf(system, [messageOf(message)], READ.neighbours))),
  ]);
  return union(
    tied,
    neighbours.flat().map(({ number }) => number),
  );
}

/** Automatic replies and newsletters answer nothing. */
function sourcesOfSignals(signals: FoundSignal[], tasks: Record<number, FoundTask>): ResearchSource[] {
  const messages = signals.map(messageOf).filter(({ signal }) => !noiseIn(signal) || signal.kind !== "email");
  const items = messages.filter(({ signal }) => !isTalk(signal)).map((message) => [message]);
  return [...items, ...conversationsIn(messages.filter(({ signal }) => isTalk(signal)))].flatMap((talk, at) => {
    const isThread = talk.some(({ signal: { id, thread = id } }) => thread !== id);
    return talk.map(({ found }) => ({ ...sourceOfSignal(found, tasks), conversation: String(at), isThread }));
  });
}

async function commentsOn({ store }: Context, tasks: Record<number, FoundTask>): Promise<ResearchSource[]> {
  const rows = await store.reports.commentsToRead(Object.keys(tasks).map(Number));
  return rows.map(({ task_id, author, owner, text, at }) => {
    const { origin, provenance, ...source } = sourceOfTask(tasks[task_id] as FoundTask);
    const isPrivate = provenance.isPrivate || owner !== null;
    return {
      ...source,
      ...{ text, subject: origin.title, conversation: `comments on ${task_id}`, isThread: true },
      origin: { ...origin, kind: "comment", author, at },
      provenance: { ...provenance, isPrivate },
    };
  });
}

/** Searches what the context's actor may see, and with no actor what is shared. A scout task is no source for itself. */
export function searchAs(context: Context, scout: number | null = null): Search {
  const { reports } = context.store;
  return async (words, named) => {
    const matches = await Promise.all(
      queriesFor(words).map((query) => findByTerms(context, query, MATCHES_OF_A_QUERY)),
    );
    const best = (of: "signals" | "tasks"): number[] =>
      bestOf(
        matches.map((match) => match[of]),
        READ[of],
      );
    const matched = await reports.signalsToRead(best("signals"), CHARACTERS_INDEXED);
    const tied = await tiedTo(context, matched.slice(0, FOLLOWED), [...named, ...best("tasks").slice(0, FOLLOWED)]);
    const further = difference(tied, best("signals"));
    const latest = words.length
      ? difference(await reports.latestSignals(LATEST.signals), [...tied, ...best("signals")])
      : [];
    const signals = [
      ...matched,
      ...(await reports.signalsToRead(further, CHARACTERS_INDEXED)),
      ...(await reports.signalsToRead(latest, LATEST.characters)),
    ];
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
      ...sourcesOfSignals(
        signals.filter(({ id }) => id !== lead),
        tasks,
      ),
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
    ...readableOf(signal, mailText),
    standing: task && standingOf(task),
    aliases: union(aliasesOf(signal), task?.aliases ?? []),
    isThread: false,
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
    subject: "",
    isThread: false,
    isMixed: false,
    provenance: { signal_ids: [], task_ids: [id], isPrivate: owner !== null },
  };
}
