import { createHash } from "node:crypto";
import { hasEnded, MusterError, type Run, sumCounts } from "@muster/schema";
import type { Client } from "@muster/schema/client";
import type { Input } from "@muster/schema/operations/index";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { counted } from "@muster/schema/words";
import type { Part } from "@muster/sources";
import { compact, maxBy, sumBy, uniq } from "es-toolkit";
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

/** Follows all runs of an import at once, so that cancelling any of them stops the others. */
class RunsOfImport {
  readonly #api: Client;
  /** In the order in which they were sent, each as it ended. */
  readonly #runs = new Map<string, Run | undefined>();
  readonly #underWay = new Map<string, Promise<void>>();
  #share = 0;

  constructor(api: Client) {
    this.#api = api;
  }

  get isEmpty(): boolean {
    return this.#runs.size === 0;
  }

  get isCancelled(): boolean {
    return this.#ended.some(({ status }) => status === "cancelled");
  }

  get #ended(): Run[] {
    return compact([...this.#runs.values()]);
  }

  /** `share` is how much of the input is done when this run is. */
  add(id: string, share: number): void {
    const ending = awaitRun(this.#api, id).then((run) => {
      this.#runs.set(id, run);
      this.#underWay.delete(id);
      this.#share = Math.max(this.#share, share);
      showProgress(
        counted(
          sumBy(this.#ended, ({ counts }) => counts.signals),
          "signal",
        ),
        this.#share,
      );
    });
    // `untilFewerThan` reports its failure.
    ending.catch(() => {});
    this.#runs.set(id, undefined);
    this.#underWay.set(id, ending);
  }

  async untilFewerThan(count: number): Promise<void> {
    while (this.#underWay.size >= count && !this.isCancelled) await Promise.race(this.#underWay.values());
    if (!this.isCancelled) return;
    for (const id of [...this.#underWay.keys()]) {
      await this.#api("run_cancel", { id }).catch((error: unknown) => {
        const hasEndedMeanwhile = error instanceof MusterError && error.code === "conflict";
        if (!hasEndedMeanwhile) throw error;
      });
    }
    await Promise.all(this.#underWay.values());
  }

  sum(): Run & { run_ids: string[] } {
    return { ...sumRuns(this.#ended), run_ids: [...this.#runs.keys()] };
  }
}

/** Sends any amount of input as runs of a bounded size, waits for them all, and sums them up as one. */
export async function importParts(
  api: Client,
  parts: AsyncIterable<Part> | Part[],
  options: Options,
): Promise<Run & { run_ids: string[] }> {
  const runs = new RunsOfImport(api);
  const { name: sender } = await api("member_me", {});
  let bookmark: Bookmark | undefined;
  try {
    showProgress("Reading…", 0);
    for await (const batch of inRuns(parts)) {
      if (runs.isCancelled) break;
      const { done = 1, total = 1 } = batch.at(-1)?.progress ?? {};
      const digest = digestOf(batch, { ...options, sender });
      if (done < total) bookmark ??= new Bookmark(digest);
      const full = options.full && runs.isEmpty;
      const run = (await bookmark?.runOf(api, digest)) ?? (await send(api, batch, { ...options, full }));
      bookmark?.note(digest, run);
      runs.add(run.id, Math.min(1, done / (total || 1)));
      await runs.untilFewerThan(RUNS_AT_ONCE);
    }
    await runs.untilFewerThan(1);
    if (!runs.isCancelled) bookmark?.remove();
  } finally {
    showProgress();
  }
  return runs.sum();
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
  const left = compact(runs.map((run) => run.left));
  return {
    ...lead,
    left: lead.left && { signals: sumBy(left, (it) => it.signals), deliveries: sumBy(left, (it) => it.deliveries) },
    created_at: runs[0]?.created_at ?? lead.created_at,
    stages,
    counts: sumCounts(runs.map(({ counts }) => counts)),
    tokens: sumBy(runs, ({ tokens }) => tokens),
    rejects,
  };
}
