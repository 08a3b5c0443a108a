import { runKey, type StageName } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import type { FlowJobNode } from "bullmq";
import { range } from "es-toolkit";

/** All that a job carries. */
export interface StageJob {
  run: number;
  chunk: number;
}

export const ATTEMPTS = 3;

type Tree = Pick<RunRow, "id" | "generation" | "mode" | "chunks" | "bulk">;

export function jobIdOf(run: Pick<Tree, "id" | "generation">, agent: StageName, chunk = 0): string {
  return `${runKey(run.id)}-${run.generation}-${agent}-${chunk}`;
}

/** The job that runs last, outlives every other of its tree, and fails with any of them. */
export function rootOf({ mode }: Pick<Tree, "mode">): StageName {
  return mode === "research" ? "evaluate" : "plan";
}

/** Children run first. In triage each branch ingests and extracts, and the branches meet in Fuse. */
export function treeOf(run: Tree): FlowJobNode {
  const job = (agent: StageName, chunk: number, children?: FlowJobNode[]): FlowJobNode => ({
    name: runKey(run.id),
    queueName: agent,
    data: { run: run.id, chunk } satisfies StageJob,
    opts: {
      jobId: jobIdOf(run, agent, chunk),
      attempts: ATTEMPTS,
      backoff: { type: "exponential", delay: 500 },
      failParentOnFailure: true,
      // A job with no priority goes before all that have one.
      priority: run.bulk ? 1 : undefined,
      removeOnComplete: { count: 200 },
      removeOnFail: { count: 200 },
    },
    ...(children && { children }),
  });
  const chain = (leaves: FlowJobNode[], ...agents: StageName[]): FlowJobNode =>
    job(
      rootOf(run),
      0,
      agents.reduce((children, agent) => [job(agent, 0, children)], leaves),
    );
  if (run.mode === "research") return chain([job("outline", 0)], "research", "summarize", "critique", "safety");
  const branches = range(run.chunks).map((chunk) => job("extract", chunk, [job("ingest", chunk)]));
  return chain(branches, "fuse", "audit", "rank");
}
