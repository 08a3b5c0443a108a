import { triage as triageReadings } from "@muster/agents/triage";
import { warningOf } from "@muster/agents/verdicts/review";
import { readDelivery } from "@muster/connectors";
import { builtInJudge } from "@muster/judge/built-in";
import {
  defaultSettings,
  isZone,
  MusterError,
  type Plan,
  type Reading,
  type Reject,
  readInstant,
  type Signal,
  type Task,
  toInstant,
} from "@muster/schema";
import { examSentence } from "@muster/schema/words";
import { type Part, type signalRecord, splitBytes, splitPaths } from "@muster/sources";
import { mailText } from "@muster/sources/mail/new-text";
import type { z } from "zod";
import { Model, type ModelOptions } from "./model.ts";

export type { ModelOptions, Plan, Signal, Task };
export { MusterError };

export type SignalRecord = z.input<typeof signalRecord>;

export interface TriageInput {
  /** Files, folders and zips of any format that Muster reads. */
  paths?: string[];
  signals?: SignalRecord[];
}

export interface TriageOptions {
  /** An ISO 8601 date or time; the present, by default. */
  now?: string;
  /** Hidden requests older than this make no task; 14 days ago, by default. */
  since?: string;
  /** For times that have no offset, and for the plan; the machine's, by default. */
  zone?: string;
  /** Who brings the input. */
  owner?: string;
  /** The owner's mail addresses, logins and chat ids. With any, it is their day that is planned. */
  aliases?: string[];
  /** Whose day to plan: by default the first member that the input lists, or else the owner. */
  member?: string;
  /** A language model to judge the talk. Without one, no text leaves the process. */
  model?: ModelOptions;
  /** Hears of each part of a file, with the share of the input that has been read. */
  onProgress?(file: string, share: number): void;
}

export interface Triage {
  signals: Signal[];
  /** Of every status, in rank order. */
  tasks: Task[];
  plan: Plan;
  /** The records that could not be read. The others were triaged. */
  rejects: Omit<Reject, "raw">[];
  warnings: string[];
  /** The model whose verdicts count, and what it cost apart from its test. */
  model: { name: string; calls: number; tokens: number } | null;
}

async function* partsOf({ paths = [], signals = [] }: TriageInput): AsyncIterable<Part> {
  yield* splitPaths(paths);
  if (signals.length) yield* splitBytes("signals", Buffer.from(JSON.stringify(signals)));
}

async function ifPassed(options: ModelOptions | undefined): Promise<{ model?: Model; warnings: string[] }> {
  if (!options) return { warnings: [] };
  const model = new Model(options);
  const exam = await model.exam();
  if ("cause" in exam) return { warnings: [warningOf(exam)] };
  return exam.passed ? { model, warnings: [] } : { warnings: [examSentence(model.name, exam)] };
}

/** Triages in memory, with no server. It gives what one run gives on an empty store. */
export async function triage(input: TriageInput, options: TriageOptions = {}): Promise<Triage> {
  const {
    zone = Intl.DateTimeFormat().resolvedOptions().timeZone,
    owner = "me",
    aliases,
    member,
    onProgress,
  } = options;
  if (!isZone(zone)) throw new MusterError("invalid", `zone: "${zone}" is not a time zone such as Europe/Berlin.`);
  const now = options.now ? readInstant(options.now, zone, "now") : toInstant(Date.now());
  const since = options.since && readInstant(options.since, zone, "since");
  const readings: Reading[] = [];
  for await (const part of partsOf(input)) {
    const reading = await readDelivery(part, { zone });
    readings.push({ ...reading, signals: reading.signals.map(({ raw: _, ...read }) => read) });
    onProgress?.(part.name, Math.min(1, part.progress.done / (part.progress.total || 1)));
  }
  const read = {
    signals: readings.flatMap(({ signals }) => signals),
    members: readings.flatMap(({ members }) => members),
  };
  const { model, warnings } = await ifPassed(options.model);
  const settings = defaultSettings(zone);
  const triaged = await triageReadings(read, {
    now,
    since,
    owner,
    aliases,
    member,
    mailText,
    judge: builtInJudge,
    model,
    settings,
  });
  return {
    ...triaged,
    rejects: readings.flatMap(({ rejects }) => rejects.map(({ raw: _, ...reject }) => reject)),
    warnings: [...readings.flatMap((reading) => reading.warnings), ...warnings, ...triaged.warnings],
    model: model ? { name: model.name, ...model.spent } : null,
  };
}
