import { type AgentName, runKey } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import type { FlowJobNode } from "bullmq";
import { range } from "es-toolkit";

/** All that a job carries. */
export interface StageJob {
  run: number;
  chunk: number;
}

export const ATTEMPTS = 3;

type Tree = Pick<RunRow, "id" | "generation" | "chunks" | "bulk">;

export function jobIdOf(run: Pick<Tree, "id" | "generation">, agent: AgentName, chunk = 0): string {
  return `${runKey(run.id)}-${run.generation}-${agent}-${chunk}`;
}

/** Children run first: each branch ingests and extracts, and the branches meet in Fuse. */
export function treeOf(run: Tree): FlowJobNode {
  const job = (agent: AgentName, chunk: number, children?: FlowJobNode[]): FlowJobNode => ({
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
  const branches = range(run.chunks).map((chunk) => job("extract", chunk, [job("ingest", chunk)]));
  return job("plan", 0, [job("rank", 0, [job("audit", 0, [job("fuse", 0, branches)])])]);
}
