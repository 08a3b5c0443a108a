import { createHash } from "node:crypto";
import { hasEnded, type Run, sumCounts } from "@muster/schema";
import type { Client } from "@muster/schema/client";
import type { Input } from "@muster/schema/operations/index";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { counted } from "@muster/schema/words";
import type { Part } from "@muster/sources";
import { maxBy, sumBy, uniq } from "es-toolkit";
import { Bookmark } from "./bookmark.ts";
import { showProgress } from "./print/output.ts";

const BYTES_IN_A_RUN = 8 * 2 ** 20;
/** Enough to keep every stage busy, and few enough that Ctrl-C leaves little behind. */
const RUNS_AT_ONCE = 3;
const PATIENCE_SECONDS = 20;

type Options = Pick<Input<"run_start">, "full" | "since" | "shared">;

async function* inRuns(parts: AsyncIterable<Part> | Part[]): AsyncIterable<Part[]> {
  let batch: Part[] = [];
  let [records, bytes] = [0, 0];
  for await (const part of parts) {
    const weight = Math.max(part.records, 1);
    if (batch.length && (records + weight > SIGNALS_IN_A_RUN || bytes + part.bytes.length > BYTES_IN_A_RUN)) {
      yield batch;
      [batch, records, bytes] = [[], 0, 0];
    }
    batch.push(part);
    records += weight;
    bytes += part.bytes.length;
  }
  yield batch;
}

function digestOf(batch: Part[], terms: object): string {
  const digest = createHash("sha256").update(JSON.stringify(terms));
  for (const { bytes, name, hints } of batch) digest.update(JSON.stringify([name, hints])).update(bytes);
  return digest.digest("hex");
}

function send(api: Client, batch: Part[], options: Options): Promise<Run> {
  const files = batch.map(({ bytes, progress: _, ...part }) => ({
    ...part,
    content: Buffer.from(bytes).toString("base64"),
  }));
  return api("run_start", { ...options, files });
}

export async function awaitRun(api: Client, id: string): Promise<Run> {
  for (let hasWarned = false; ; ) {
    const run = await api("run_show", { id, wait: PATIENCE_SECONDS, reviews: true });
    if (hasEnded(run.status) && !run.reviewing) return run;
    if (run.reviewing) showProgress("The queue is ready. Waiting for the model's review…");
    if (run.status !== "queued" || hasWarned) continue;
    showProgress();
    console.error(`${id} is stored, and waits for a worker. It will go on if you stop this command.`);
    hasWarned = true;
  }
}

/** Sends any amount of input as runs of a bounded size, waits for them all, and sums them up as one. */
export async function importParts(
  api: Client,
  parts: AsyncIterable<Part> | Part[],
  options: Options,
): Promise<Run & { run_ids: string[] }> {
  const ended: Run[] = [];
  const underWay: { id: string; share: number }[] = [];
  const awaitOldest = async (): Promise<void> => {
    const { id, share } = underWay.shift() as (typeof underWay)[number];
    ended.push(await awaitRun(api, id));
    showProgress(
      counted(
        sumBy(ended, ({ counts }) => counts.signals),
        "signal",
      ),
      share,
    );
  };
  const { name: sender } = await api("member_me", {});
  let bookmark: Bookmark | undefined;
  try {
    showProgress("Reading…", 0);
    for await (const batch of inRuns(parts)) {
      const { done = 1, total = 1 } = batch.at(-1)?.progress ?? {};
      const digest = digestOf(batch, { ...options, sender });
      if (done < total) bookmark ??= new Bookmark(digest);
      const full = options.full && !ended.length && !underWay.length;
      const run = (await bookmark?.runOf(api, digest)) ?? (await send(api, batch, { ...options, full }));
      bookmark?.note(digest, run);
      underWay.push({ id: run.id, share: Math.min(1, done / (total || 1)) });
      if (underWay.length >= RUNS_AT_ONCE) await awaitOldest();
    }
    while (underWay.length) await awaitOldest();
    bookmark?.remove();
  } finally {
    showProgress();
  }
  return { ...sumRuns(ended), run_ids: ended.map(({ id }) => id) };
}

/** Under the name and status of the first that did not complete, or else of the last. */
function sumRuns(runs: Run[]): Run {
  const lead = runs.find(({ status }) => status !== "completed") ?? (runs.at(-1) as Run);
  if (runs.length === 1) return lead;
  const stages = lead.stages.map((stage, index) => {
    const all = runs.flatMap((run) => run.stages[index] ?? []);
    return {
      ...stage,
      attempts: maxBy(all, ({ attempts }) => attempts)?.attempts ?? 0,
      ms: sumBy(all, ({ ms }) => ms),
      tokens: sumBy(all, ({ tokens }) => tokens),
      counts: sumCounts(all.map(({ counts }) => counts)),
      warnings: uniq(all.flatMap(({ warnings }) => warnings)),
    };
  });
  const rejects = runs.flatMap((run) => run.rejects);
  return {
    ...lead,
    created_at: runs[0]?.created_at ?? lead.created_at,
    stages,
    counts: sumCounts(runs.map(({ counts }) => counts)),
    tokens: sumBy(runs, ({ tokens }) => tokens),
    rejects,
  };
}
