import {
  type Audit,
  type Instant,
  isClosed,
  type Plan,
  type Reading,
  type Score,
  type Signal,
  type Task,
  type TaskDocument,
  type TeamSettings,
} from "@muster/schema";
import { sortBy } from "es-toolkit";
import { auditTask } from "./audit/audit.ts";
import { directoryOf, requireMember } from "./directory.ts";
import { type ExtractContext, extract } from "./extract/extract.ts";
import { trackerOf } from "./fuse/board.ts";
import { toCandidates } from "./fuse/candidates.ts";
import { fuse } from "./fuse/fuse.ts";
import { inFusionOrder } from "./fusion-queue.ts";
import { admitAll } from "./ingest/files.ts";
import { withoutSharedRepeats } from "./ingest/guarded.ts";
import { identify } from "./ingest/identify.ts";
import { byIdentity, settle } from "./ingest/ingest.ts";
import { enrol, newMember } from "./ingest/roster.ts";
import { MemoryStore, type MemoryTask } from "./memory-store.ts";
import { planDay } from "./plan/plan.ts";
import { planningDate } from "./plan/workday.ts";
import { liftPrerequisites } from "./rank/prerequisites.ts";
import { rankTask } from "./rank/rank.ts";
import { SimilarIndex } from "./similar/similar-index.ts";
import { passageOf, SOURCES_READ, taskText } from "./task-text.ts";
import { present, type TaskRecord } from "./task-view.ts";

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
  mailText: ExtractContext["mailText"];
}

export interface Triaged {
  signals: Signal[];
  /** Of every status, in rank order. */
  tasks: Task[];
  plan: Plan;
}

/** The six agents in memory. It gives what one run gives on an empty store. */
export function triage(reading: Pick<Reading, "signals" | "members">, options: TriageOptions): Triaged {
  const { now, settings, since, mailText, shared = false, aliases = [] } = options;
  const { zone } = settings;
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

  const arrival = { received_at: now, added_by: owner, shared };
  const arrived = admitAll(
    reading.signals.map((read) => ({ ...read, arrival })),
    { rows: [], notes: [] },
  );
  const identified = withoutSharedRepeats(identify(arrived, []).versions, []);
  const versions = [...byIdentity(identified).values()].flatMap((group) => settle(group).latest ?? []);
  const signals = versions.map(({ signal }) => signal);
  const extractions = versions.map(({ signal, owner, started }, index) => ({
    candidates: toCandidates(signal, extract(signal, { zone, now, since, mailText }), {
      signal: index,
      owner,
      started,
    }),
  }));
  const candidates = inFusionOrder(extractions).flatMap((extraction) => extraction.candidates);
  const store = new MemoryStore(
    fuse(candidates, { tasks: [], redirects: new Map(), mutes: [], next_id: 1 }, { now, directory }),
  );

  const tasks = store.derive({ now, zone, directory }).map((task) => withText(task, signals));
  const judged = judge(tasks, store, options);
  const open = judged.filter(({ status }) => !isClosed(status));
  const calendar = versions
    .filter(({ signal }) => signal.kind === "event")
    .map((version) => ({
      event: version.signal,
      added_by: owner,
      concealed: (version.owner ?? member.name) !== member.name,
    }));
  const date = planningDate(member, settings, now);
  const seen = open.filter((task) => (task.owner ?? member.name) === member.name);
  const plan = planDay({ member, members, settings, date, now, tasks: seen, more: 0, calendar, previous: null });
  return { signals, tasks: presentAll(judged, store), plan };
}

type Described = MemoryTask & TaskDocument & { description: string };
type Judged = Described & TaskRecord & Pick<Score, "factors" | "scored_by"> & { audit: Audit };

function withText(task: MemoryTask, signals: Signal[]): Described {
  const bodyOf = (signal: number): string => signals[signal]?.body ?? "";
  const sources = task.candidates
    .filter(({ owner }) => (owner ?? task.owner) === task.owner)
    .map((candidate) => ({ candidate, body: bodyOf(candidate.signal) }));
  const description = passageOf(task.lead);
  const text = taskText({ title: task.title, description }, sources.slice(0, SOURCES_READ), []);
  return { ...task, text, description: description ?? bodyOf(task.lead.signal) };
}

function judge(tasks: Described[], store: MemoryStore, { now, settings }: TriageOptions): Judged[] {
  const context = { now, settings };
  const audits = new Map(tasks.map((task) => [task.id, auditTask(task)]));
  const own = new Map(tasks.map((task) => [task.id, rankTask(task, audits.get(task.id) as Audit, context)]));
  const scores = liftPrerequisites(own, store.openDependencies(), new Map());
  const judged = tasks.map((task) => ({
    ...task,
    ...(scores.get(task.id) as Score),
    audit: audits.get(task.id) as Audit,
    ...{ version: 1, failures: 0, holder: null, start_at: null, closed_at: isClosed(task.status) ? now : null },
  }));
  return sortBy(judged, ["tier", ({ score }) => -score, "opened_at", "id"]);
}

function presentAll(tasks: Judged[], store: MemoryStore): Task[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const taskOf = (id: number): Judged => byId.get(id) as Judged;
  const index = new SimilarIndex();
  for (const task of sortBy(tasks, ["id"])) index.set({ ...task, tracker: trackerOf(task.candidates) });
  return tasks.map((task) => {
    const similar = index.similarTo(task.id).map((alike) => ({ ...alike, title: taskOf(alike.id).title }));
    const links = store.linksOf(task.id).map((link) => {
      const { title, status } = taskOf(link.task + link.other - task.id);
      return { ...link, title, status };
    });
    return present(task, { ...task, similar, links, merged: [], comments: [] });
  });
}
