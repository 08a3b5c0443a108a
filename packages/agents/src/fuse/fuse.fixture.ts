import { after, type Candidate, HOUR, type Judge, type Signal, type Status, type TaskLink } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { isEqual, partition, uniqBy } from "es-toolkit";
import { deriveTask } from "../derive/derive.ts";
import { directoryOf } from "../directory.ts";
import { conversationsIn, isTalk } from "../extract/conversations.ts";
import { extractItem, extractTalk, type Message } from "../extract/extract.ts";
import { scripted } from "../extract/judge.fixture.ts";
import { type Board, type BoardTask, indexKeys, subjectsOf, trackerOf, wanted } from "./board.ts";
import { fuse } from "./fuse.ts";
import { markMatches } from "./matches.ts";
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
  /** The latest version of each signal, by its id. */
  readonly #messages = new Map<string, Message>();
  /** What was last found in each signal, by its number. */
  readonly #found = new Map<number, Candidate[]>();
  #nextId = 1;
  judge: Judge;

  constructor(judge = scripted()) {
    this.judge = judge;
  }

  /** Fuses each signal by itself. */
  async add(...signals: Signal[]) {
    for (const signal of signals) await this.addAtOnce([signal]);
    return this;
  }

  async addAtOnce(signals: Signal[]) {
    return this.place(await this.matched(signals));
  }

  /** The signals' candidates, as Fuse gets them. */
  async matched(signals: Signal[]) {
    const candidates = await this.candidatesOf(...signals);
    const stored = [...this.rows.values()].filter(({ task }) => task !== null).map(({ candidate }) => candidate);
    const bodies = new Map([...this.#messages.values()].map(({ number, signal }) => [number, signal.body]));
    await markMatches(candidates, stored, { judge: this.judge, bodiesOf: async () => bodies });
    return candidates;
  }

  place(candidates: Candidate[]) {
    this.#apply(fuse(candidates, this.boardFor(candidates), { now: this.now, directory }));
    return this;
  }

  /** Those of the signals, after those of the other messages of their conversations that are now judged differently. */
  async candidatesOf(...signals: Signal[]) {
    const arriving = signals.map((signal) => this.#receive(signal));
    const found = new Map<Message, Candidate[]>();
    const [talk, items] = partition(arriving, ({ signal }) => isTalk(signal));
    for (const item of items) found.set(item, extractItem(item, "UTC"));
    const conversations = conversationsIn([...this.#messages.values()].filter(({ signal }) => isTalk(signal)));
    const changed: Candidate[] = [];
    for (const messages of conversations.filter((all) => all.some((message) => talk.includes(message)))) {
      for (const message of messages) message.earlier = this.#earlierIn(message.number);
      const judged = await extractTalk(messages, { zone: "UTC", mailText }, this.judge);
      messages.forEach((message, at) => {
        if (talk.includes(message)) found.set(message, judged[at]);
        else if (!isEqual(judged[at], this.#found.get(message.number))) changed.push(...judged[at]);
        this.#found.set(message.number, structuredClone(judged[at]));
      });
    }
    return [...changed, ...arriving.flatMap((message) => found.get(message) ?? [])];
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
    const { overrides, owner, touched_at = null } = this.tasks.get(id);
    const task = {
      candidates: this.#candidatesIn(id),
      overrides,
      owner,
      blocked: false,
      held: false,
      touched_at,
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

  #receive(signal: Signal) {
    const message: Message = {
      signal,
      number: this.#messages.get(signal.id)?.number ?? this.#messages.size,
      owner: signal.private ? (signal.to?.[0] ?? null) : null,
      started: signal.created ?? signal.at,
      received_at: signal.at,
    };
    this.#messages.set(signal.id, message);
    return message;
  }

  #earlierIn(number: number) {
    return [...this.rows.values()].map(({ candidate }) => candidate).filter(({ signal }) => signal === number);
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

export const storeOf = (...signals: Signal[]) => new TestStore().add(...signals);
export const groupsOf = async (...signals: Signal[]) => (await storeOf(...signals)).groups;
export const statusesOf = async (...signals: Signal[]) => (await storeOf(...signals)).statuses;

export function permutations<Item>(items: Item[]): Item[][] {
  if (items.length < 2) return [items];
  return items.flatMap((item, at) => permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
}
