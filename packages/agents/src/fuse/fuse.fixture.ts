import { after, type Candidate, HOUR, type Signal, type Status, type TaskLink } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { uniqBy } from "es-toolkit";
import { deriveTask } from "../derive/derive.ts";
import { directoryOf } from "../directory.ts";
import { extract } from "../extract/extract.ts";
import { type Board, type BoardTask, indexKeys, subjectsOf, trackerOf, wanted } from "./board.ts";
import { toCandidates } from "./candidates.ts";
import { fuse } from "./fuse.ts";
import type { Fusion } from "./working-board.ts";

export const hour = (hours: number) => after("2027-03-01T09:00:00.000Z", hours * HOUR);
export const directory = directoryOf([{ name: "mina", aliases: ["mina@example.com"] }]);

const builder =
  (source: string, kind: Signal["kind"], field: "title" | "body") =>
  (id: string, text: string, more: Partial<Signal> = {}): Signal => ({
    ...{ source, id, kind, title: "", body: "", at: hour(0), state: "open" },
    [field]: text,
    ...more,
  });

export const issue = builder("tracker", "issue", "title");
export const pull = builder("forge", "pull_request", "title");
export const alert = builder("monitor", "alert", "title");
export const chat = builder("chat", "message", "body");
export const mail = builder("mail", "email", "body");
export const capture = (id: string, text: string, key?: string, more: Partial<Signal> = {}) =>
  builder("capture", "note", "body")(id, text, { author: "mina", capture: { key }, ...more });

/** A store in memory that puts on the board only what `wanted` asks for. A private signal is its first addressee's. */
export class TestStore {
  now = hour(1);
  mutes: Board["mutes"] = [];
  links: TaskLink[] = [];
  readonly tasks = new Map<number, Omit<BoardTask, "candidates" | "status">>();
  readonly rows = new Map<string, Fusion["placed"][number]>();
  readonly #redirects = new Map<number, number>();
  readonly #numbers: string[] = [];
  #nextId = 1;

  /** Fuses each signal by itself. */
  add(...signals: Signal[]) {
    for (const signal of signals) this.addAtOnce([signal]);
    return this;
  }

  addAtOnce(signals: Signal[]) {
    const candidates = signals.flatMap((signal) => this.candidatesOf(signal));
    this.#apply(fuse(candidates, this.boardFor(candidates), { now: this.now, directory }));
    return this;
  }

  candidatesOf(signal: Signal) {
    if (!this.#numbers.includes(signal.id)) this.#numbers.push(signal.id);
    return toCandidates(signal, extract(signal, { zone: "UTC", now: signal.at, mailText }), {
      signal: this.#numbers.indexOf(signal.id),
      owner: signal.private ? (signal.to?.[0] ?? null) : null,
      started: signal.created ?? signal.at,
    });
  }

  boardFor(arriving: Candidate[]): Board {
    const { keys, tasks, recent, dismissed } = wanted(arriving);
    const isWanted = (task: BoardTask) => {
      const { heard_at, hidden } = this.fields(task.id);
      const isRecent =
        recent &&
        heard_at >= recent.from &&
        heard_at <= recent.to &&
        subjectsOf(task.candidates).some((subject) => recent.subjects.includes(subject));
      return (
        task.candidates.some((it) => arriving.some(({ signal }) => signal === it.signal)) ||
        task.candidates.flatMap(indexKeys).some((key) => keys.includes(key)) ||
        tasks.some((id) => (this.#redirects.get(id) ?? id) === task.id) ||
        (isRecent && (recent.skip_tracker === null || trackerOf(task.candidates) !== recent.skip_tracker)) ||
        (dismissed && hidden && task.status === "dismissed")
      );
    };
    const all = [...this.tasks.values()].map((task) => ({
      ...task,
      status: this.fields(task.id).status,
      candidates: this.#candidatesIn(task.id).reverse(),
    }));
    const unplaced = [...this.rows.values()].filter(({ task }) => task === null).map(({ candidate }) => candidate);
    const loose = unplaced.filter((it) => it.role === "remark" && indexKeys(it).some((key) => keys.includes(key)));
    return { loose, tasks: all.filter(isWanted), redirects: this.#redirects, mutes: this.mutes, next_id: this.#nextId };
  }

  fields(id: number) {
    const { overrides, owner } = this.tasks.get(id);
    const task = {
      candidates: this.#candidatesIn(id),
      overrides,
      owner,
      blocked: false,
      held: false,
      touched_at: null,
    };
    return deriveTask(task, { now: this.now, zone: "UTC", directory });
  }

  setStatus(id: number, status: Status) {
    Object.assign(this.tasks.get(id), { overrides: { status }, closed_at: this.now });
    return this;
  }

  /** The signals of each task, in a form that does not depend on the order of arrival. */
  get groups() {
    const names = (id: number) =>
      this.#candidatesIn(id).map(({ source_id, role, assignee }) =>
        role === "review" ? `${source_id}:${assignee}` : source_id,
      );
    return [...this.tasks.keys()].map((id) => names(id).sort().join(" ")).sort();
  }

  get statuses() {
    return [...this.tasks.keys()].map((id) => this.fields(id).status);
  }

  get dropped() {
    return [...this.rows.values()].flatMap(({ candidate }) => candidate.dropped ?? []);
  }

  #candidatesIn(id: number) {
    return [...this.rows.values()].filter(({ task }) => task === id).map(({ candidate }) => candidate);
  }

  #apply({ created, placed, merged, links, statuses }: Fusion) {
    for (const { id, owner } of created) this.tasks.set(id, { id, owner, overrides: {}, closed_at: null, apart: [] });
    this.#nextId += created.length;
    for (const row of JSON.parse(JSON.stringify(placed)))
      this.rows.set(`${row.candidate.signal} ${row.candidate.slot}`, row);
    for (const { from, into } of merged) {
      for (const row of this.rows.values()) if (row.task === from) row.task = into;
      for (const [id, survivor] of this.#redirects) if (survivor === from) this.#redirects.set(id, into);
      this.#redirects.set(from, into);
      this.tasks.delete(from);
    }
    const moved = [...this.links, ...links].map(({ task, other, kind }) => {
      const ends = [task, other].map((id) => this.#redirects.get(id) ?? id);
      if (kind === "related") ends.sort((a, b) => b - a);
      return { task: ends[0], other: ends[1], kind };
    });
    this.links = uniqBy(moved, (link) => JSON.stringify(link)).filter(({ task, other }) => task !== other);
    for (const { task, status } of statuses) {
      Object.assign(this.tasks.get(task), { overrides: status ? { status } : {}, closed_at: status && this.now });
    }
  }
}

export function permutations<Item>(items: Item[]): Item[][] {
  if (items.length < 2) return [items];
  return items.flatMap((item, at) => permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
}
