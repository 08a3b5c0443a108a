import { z } from "zod";
import { agentNames } from "./vocabulary.ts";

export const runStatuses = ["queued", "running", "completed", "failed", "cancelled"] as const;
export type RunStatus = (typeof runStatuses)[number];

const counts = z.object({
  signals: z.int().describe("Signals read, duplicates included"),
  duplicates: z.int().describe("Signals that were no newer than the stored version"),
  rejected: z.int().describe("Records set aside"),
  candidates: z.int(),
  too_old: z.int().describe("Talk that was too old to make a task"),
  created: z.int(),
  merged: z.int().describe("Candidates and tasks that joined another task"),
  members: z.int().describe("Members added or changed"),
  audited: z.int(),
  scored: z.int(),
  planned: z.int(),
});
export type Counts = z.infer<typeof counts>;

export function sumCounts(parts: Partial<Counts>[]): Counts {
  const total = (name: keyof Counts): number => parts.reduce((sum, part) => sum + (part[name] ?? 0), 0);
  return Object.fromEntries(counts.keyof().options.map((name) => [name, total(name)])) as Counts;
}

export const reject = z.object({ file: z.string(), line: z.int().nullable(), cause: z.string() });

export const run = z.object({
  id: z.string(),
  mode: z.enum(["incremental", "full", "gathered"]),
  status: z.enum(runStatuses),
  failed_agent: z.enum(agentNames).nullable(),
  error: z.string().nullable(),
  mine: z.boolean().describe("You started it, so you may cancel it"),
  left: z
    .object({
      signals: z.int().describe("Read, and not or not wholly triaged"),
      deliveries: z.int().describe("Files, or parts of files, that were not read"),
    })
    .nullable()
    .describe("What a cancelled run has left undone. Its `counts` say what was kept"),
  created_at: z.string(),
  finished_at: z.string().nullable(),
  stages: z.array(
    z.object({
      agent: z.enum(agentNames),
      status: z.enum(runStatuses),
      attempts: z.int(),
      ms: z.int(),
      tokens: z.int(),
      counts: counts.partial(),
      warnings: z.array(z.string()),
    }),
  ),
  counts,
  reviewing: z.boolean().describe("The rules are done, and a model has yet to finish its review"),
  tokens: z.int(),
  rejects: z.array(reject.extend({ id: z.int() })).describe("The first hundred"),
});
export type Run = z.infer<typeof run>;

export function runKey(number: number): string {
  return `R-${number}`;
}

export function hasEnded(status: RunStatus): boolean {
  return status !== "queued" && status !== "running";
}

const interfaces = ["rest", "cli", "web", "mcp", "run", "sweep"] as const;
export type Interface = (typeof interfaces)[number];

export const journalEvent = z.object({
  position: z.int(),
  type: z.string(),
  at: z.string(),
  actor: z.string().nullable().describe("Null for Muster itself"),
  interface: z.enum(interfaces),
  task_id: z.string().nullable(),
  data: z.record(z.string(), z.unknown()),
});
export type JournalEvent = z.infer<typeof journalEvent>;
