import { MINUTE, toInstant } from "@muster/schema";
import type { Client } from "@muster/schema/client";
import { range } from "es-toolkit";
import { AGENTS } from "./agents.ts";
import type { Random } from "./random.ts";

/** What Muster has acknowledged, and so must have done once. */
export class Ledger {
  signals = 0;
  /** The signals that were left for a run to ingest. */
  delivered = 0;
  readonly runs: string[] = [];
  /** The newest title of each issue, by its id. */
  readonly issues = new Map<string, { title: string; at: string }>();
  /** The texts of the captures with no key, and the titles of the tasks that were added by hand. */
  readonly notes: string[] = [];
  /** How often each key was captured. */
  readonly occurrences = new Map<string, number>();
  readonly claims: { task: string; agent: string }[] = [];

  noteIssue(id: string, version: { title: string; at: string }) {
    this.signals++;
    this.delivered++;
    if (version.at >= (this.issues.get(id)?.at ?? "")) this.issues.set(id, version);
  }
}

export type Request = () => Promise<unknown>;

const PARTS = ["Checkout", "Search", "The invoice page", "Sign-in", "The nightly export", "The basket", "Billing"];
const SYMPTOMS = ["times out", "shows a wrong total", "crashes", "is slow", "drops its filters", "sends mail twice"];
const LARGEST_BATCH = 600;
const REPOSITORY = { full_name: "shop/cart", html_url: "https://github.com/shop/cart" };

/** Makes up requests, which write what was acknowledged in the ledger. */
export class Traffic {
  readonly ledger = new Ledger();
  readonly #api: Client;
  readonly #github: (payload: object) => Promise<unknown>;
  readonly #random: Random;
  readonly #began = Date.now() - 60 * MINUTE;
  #serial = 0;
  #issues = 0;
  #probes = 0;

  constructor(api: Client, github: (payload: object) => Promise<unknown>, random: Random) {
    [this.#api, this.#github, this.#random] = [api, github, random];
  }

  /** Requests for so many signals, in a random order. */
  plan(signals: number): Request[] {
    const share = (percent: number, make: () => Request) => range(Math.ceil((signals * percent) / 100)).map(make);
    const requests = [
      ...share(3, () => this.#webhook()),
      ...share(2, () => this.#capture()),
      ...share(1, () => this.#keyedCapture()),
      ...share(0.25, () => this.#addedTask()),
    ];
    for (let left = signals - requests.length; left > 0; ) {
      const size = Math.min(left, 1 + this.#random.below(this.#random.pick([10, LARGEST_BATCH])));
      const issues = range(size).map(() => this.#issue());
      requests.push(() => this.#startRun(issues));
      left -= size;
    }
    const places = new Map(requests.map((request) => [request, this.#random.below(2 ** 30)]));
    return requests.sort((a, b) => places.get(a) - places.get(b));
  }

  /** Sends one new issue in a run of its own, and gives the run's id. */
  async sendProbe() {
    const number = ++this.#probes;
    const probe = { source: "probe", id: `PROBE-${number}`, kind: "issue", title: `Probe ${number}`, at: this.#at(0) };
    return this.#startRun([probe]);
  }

  #at(serial: number) {
    return toInstant(this.#began + serial);
  }

  #problem(number: number) {
    return `${this.#random.pick(PARTS)} ${this.#random.pick(SYMPTOMS)} for order ${100_000 + number}`;
  }

  /** Half are new versions of recent issues, so that runs meet on the same tasks, and versions come out of order. */
  #issue() {
    const isNew = !this.#issues || this.#random.below(2);
    const number = isNew ? ++this.#issues : this.#issues - this.#random.below(Math.min(this.#issues, 2000));
    const serial = ++this.#serial;
    return {
      ...{ source: "tracker", id: `SHOP-${number}`, kind: "issue", title: this.#problem(serial), at: this.#at(serial) },
      body: `Seen by customer ${number}.${this.#random.pick(["", " Steps to reproduce: open it. Expected: no error."])}`,
      urgency: this.#random.pick(["low", "medium", "high"]),
      assignee: number % 100 ? undefined : AGENTS[(number / 100) % AGENTS.length],
    };
  }

  async #startRun(signals: { id: string; title: string; at: string }[]) {
    const { id: run } = await this.#api("run_start", { signals });
    this.ledger.runs.push(run);
    for (const { id, title, at } of signals) this.ledger.noteIssue(id, { title, at });
    return run;
  }

  #webhook(): Request {
    const number = ++this.#serial;
    const [title, at] = [this.#problem(number), this.#at(number)];
    const issue = { number, title, state: "open", user: { login: "reporter" }, created_at: at, updated_at: at };
    const html_url = `${REPOSITORY.html_url}/issues/${number}`;
    return async () => {
      await this.#github({
        action: "opened",
        repository: REPOSITORY,
        sender: issue.user,
        issue: { ...issue, html_url },
      });
      this.ledger.noteIssue(`${REPOSITORY.full_name}#${number}`, { title, at });
    };
  }

  /** One in five is urgent, and so is triaged inside its request. */
  #capture(): Request {
    const [text, severity] = [this.#problem(++this.#serial), this.#random.pick([0, 1, 2, 2, 3])];
    return async () => {
      await this.#api("task_capture", { text, severity });
      this.ledger.signals++;
      this.ledger.notes.push(text);
      if (severity < 3) this.ledger.delivered++;
    };
  }

  /** A monitor that repeats itself. */
  #keyedCapture(): Request {
    const disk = Math.floor(++this.#serial / 20) + this.#random.below(5);
    const [client_key, isUrgent] = [`disk-${disk}`, disk % 2 === 0];
    const { occurrences } = this.ledger;
    return async () => {
      await this.#api("task_capture", { text: `Volume ${client_key} is full`, client_key, severity: isUrgent ? 3 : 1 });
      this.ledger.signals++;
      if (!isUrgent && !occurrences.has(client_key)) this.ledger.delivered++;
      occurrences.set(client_key, (occurrences.get(client_key) ?? 0) + 1);
    };
  }

  /** Any agent may take it, so the agents race. */
  #addedTask(): Request {
    const title = `Rotate key ${++this.#serial}`;
    return async () => {
      await this.#api("task_add", { title });
      this.ledger.signals++;
      this.ledger.notes.push(title);
    };
  }
}
