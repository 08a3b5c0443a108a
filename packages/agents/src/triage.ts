import {
  type AgentName,
  type Audit,
  agentNames,
  type Candidate,
  type Instant,
  isClosed,
  type Judge,
  type Member,
  type Plan,
  type Reading,
  type Score,
  type Signal,
  type Task,
  type TaskDocument,
  type TeamSettings,
} from "@muster/schema";
import { mapAsync, partition, sortBy } from "es-toolkit";
import { auditTask } from "./audit/audit.ts";
import { closingTime } from "./derive/candidates.ts";
import { type Directory, directoryOf, requireMember } from "./directory.ts";
import { conversationsIn, isTalk } from "./extract/conversations.ts";
import { CONVERSATIONS_AT_ONCE, extractItem, extractTalk } from "./extract/extract.ts";
import type { MailText } from "./extract/noise.ts";

import type { Message } from "./extract/parts.ts";
import { fuse } from "./fuse/fuse.ts";
import { markMatches } from "./fuse/matches.ts";
import { admitAll } from "./ingest/files.ts";
import { identify } from "./ingest/identify.ts";
import { byIdentity, settle, type Version, withoutSharedRepeats } from "./ingest/ingest.ts";
import { enrol, newMember } from "./ingest/roster.ts";
import { MemoryStore, type MemoryTask } from "./memory-store.ts";
import type { Ask } from "./model/prompt.ts";
import { inFusionOrder } from "./order.ts";
import { planDay } from "./plan/plan.ts";
import { planningDate } from "./plan/workday.ts";
import { liftPrerequisites } from "./rank/prerequisites.ts";
import { rankTask } from "./rank/rank.ts";
import { SimilarIndex } from "./similar/similar-index.ts";
import { passageOf, SOURCES_READ, taskText } from "./task-text.ts";
import { present, type TaskRecord } from "./task-view.ts";
import { reviewInMemory } from "./verdicts/in-memory.ts";

export interface TriageOptions {
  now: Instant;
  settings: TeamSettings;
  /** The first member, who brings the input. */
  owner: string;
  /** What the sources call them. */
  aliases?: string[];
  /** Whose plan to make: by default the first member that the input names, or else the owner. */
  member?: string;
  since?: Instant;
  shared?: boolean;
  mailText: MailText;
  judge: Judge;
  /** A language model that has passed its test. */
  model?: { name: string; ask: Ask };
}

interface Triaged {
  signals: Signal[];
  /** Of every status, in rank order. */
  tasks: Task[];
  plan: Plan;
  warnings: string[];
}

type Described = MemoryTask & TaskDocument & { description: string };
type Audited = Described & { audit: Audit };
type Judged = Audited & TaskRecord & Pick<Score, "factors" | "scored_by">;

/** The input, and then what each stage adds for those after it. */
interface Triage extends Pick<Reading, "signals"> {
  options: TriageOptions;
  /** Who brought the input. */
  owner: string;
  /** Whose plan to make. */
  member: Member;
  members: Member[];
  directory: Directory;
  versions: Version[];
  talks: Message[][];
  items: Message[];
  candidates: Candidate[];
  warnings: string[];
  store: MemoryStore;
  described: Described[];
  audited: Audited[];
  judged: Judged[];
  plan: Plan;
}

const steps: Record<AgentName, (triage: Triage) => Partial<Triage> | Promise<Partial<Triage>>> = {
  ingest({ signals, owner, options: { now, shared = false } }) {
    const arrival = { received_at: now, added_by: owner, shared };
    const arrived = signals.map((read) => ({ ...read, arrival }));
    const identified = withoutSharedRepeats(identify(admitAll(arrived, { rows: [], notes: [] }), []).versions, []);
    return { versions: [...byIdentity(identified).values()].flatMap((group) => settle(group).latest ?? []) };
  },
  async extract({
    versions,
    options: {
      settings: { zone },
      now,
      since,
      mailText,
      judge,
    },
  }) {
    const messages = versions.map(({ signal, owner, started }, number) => ({
      signal,
      owner,
      started,
      number,
      received_at: now,
    }));
    const [talk, items] = partition(messages, ({ signal }) => isTalk(signal));
    const talks = conversationsIn(talk);
    const judged = await mapAsync(talks, (one) => extractTalk(one, { zone, since, mailText }, judge), {
      concurrency: CONVERSATIONS_AT_ONCE,
    });
    const extractions = [...items.map((item) => extractItem(item, zone)), ...judged.flat()].map((candidates) => ({
      candidates,
    }));
    return { talks, items, candidates: inFusionOrder(extractions).flatMap(({ candidates }) => candidates) };
  },
  async fuse({ versions, talks, items, candidates, members, directory, options }) {
    const { now, settings, judge, model } = options;
    const bodiesOf = async (signals: number[]) => new Map(signals.map((at) => [at, versions[at]?.signal.body ?? ""]));
    await markMatches(candidates, [], { judge, bodiesOf });
    const context = { now, zone: settings.zone, directory };
    const fusion = fuse(candidates, new MemoryStore([]).board(), context);
    const team = members.filter(({ kind }) => kind === "person").map(({ name }) => name);
    const { store, warnings } = model
      ? await reviewInMemory(
          fusion,
          { talks, items },
          { ...options, ...context, team, ask: model.ask, model: model.name },
        )
      : { store: new MemoryStore([fusion]), warnings: [] };
    return { store, warnings, described: store.derive(context).map((task) => withText(task, versions)) };
  },
  audit: ({ described }) => ({ audited: described.map((task) => ({ ...task, audit: auditTask(task) })) }),
  rank({ audited, store, options: { now, settings } }) {
    const context = { now, settings };
    const own = new Map(audited.map((task) => [task.id, rankTask(task, task.audit, context)]));
    const scores = liftPrerequisites(own, store.openDependencies(), new Map());
    const judged = audited.map((task) => ({
      ...task,
      ...(scores.get(task.id) as Score),
      ...{
        version: 1,
        failures: 0,
        holder: null,
        start_at: null,
        closed_at: isClosed(task.status) ? closingTime(task.candidates, now) : null,
      },
    }));
    return { judged: sortBy(judged, ["tier", ({ score }) => -score, "opened_at", "id"]) };
  },
  plan({ versions, judged, owner, member, members, options: { now, settings } }) {
    const isSeen = (item: { owner: string | null }): boolean => (item.owner ?? member.name) === member.name;
    const calendar = versions
      .filter(({ signal }) => signal.kind === "event")
      .map((version) => ({ event: version.signal, added_by: owner, concealed: !isSeen(version) }));
    const date = planningDate(member, settings, now);
    const tasks = judged.filter((task) => !isClosed(task.status) && isSeen(task));
    return { plan: planDay({ member, members, settings, date, now, tasks, more: 0, calendar, previous: null }) };
  },
};

/** Every stage, in memory. It gives what one run gives on an empty store. */
export async function triage(reading: Pick<Reading, "signals" | "members">, options: TriageOptions): Promise<Triaged> {
  const { aliases = [] } = options;
  const planned = options.member ?? (aliases.length ? undefined : reading.members[0]?.name) ?? options.owner;
  // Where the input has no list of members, whoever is asked for is the one who brought it.
  const owner = reading.members.length ? options.owner : planned;
  const founder = { ...newMember(owner), aliases };
  const enrolled = enrol([founder], reading.members);
  const members = [
    enrolled.find(({ name }) => name === owner) ?? founder,
    ...enrolled.filter(({ name }) => name !== owner),
  ];
  const directory = directoryOf(members);
  const member = requireMember({ members, directory }, planned);
  const state = { signals: reading.signals, options, owner, member, members, directory } as Triage;
  for (const agent of agentNames) Object.assign(state, await steps[agent](state));
  const { versions, judged, store, plan, warnings } = state;
  return { signals: versions.map(({ signal }) => signal), tasks: presentAll(judged, store), plan, warnings };
}

function withText(task: MemoryTask, versions: Version[]): Described {
  const bodyOf = (signal: number): string => versions[signal]?.signal.body ?? "";
  const sources = task.candidates
    .filter(({ owner }) => (owner ?? task.owner) === task.owner)
    .map((candidate) => ({ candidate, body: bodyOf(candidate.signal) }));
  const description = passageOf(task.lead);
  const text = taskText({ title: task.title, description }, sources.slice(0, SOURCES_READ), []);
  return { ...task, text, description: description ?? bodyOf(task.lead.signal) };
}

function presentAll(tasks: Judged[], store: MemoryStore): Task[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const taskOf = (id: number): Judged => byId.get(id) as Judged;
  const index = new SimilarIndex();
  for (const task of sortBy(tasks, ["id"])) index.set(task);
  return tasks.map((task) => {
    const similar = index.similarTo(task.id).map((alike) => ({ ...alike, title: taskOf(alike.id).title }));
    const links = store.linksOf(task.id).map((link) => {
      const { title, status } = taskOf(link.task + link.other - task.id);
      return { ...link, title, status };
    });
    return present(task, { ...task, similar, links, merged: [], comments: [] });
  });
}
