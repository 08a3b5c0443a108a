import { agentNames, branchAgents, researchAgents, runKey, type StageName } from "@muster/schema";
import type { EnqueuedRun } from "@muster/store/queries/deliveries";
import type { FlowJobNode } from "bullmq";
import { partition, range } from "es-toolkit";

/** All that a job carries. */
export interface StageJob {
  run: number;
  chunk: number;
}

export const ATTEMPTS = 3;

export function jobIdOf(run: Pick<EnqueuedRun, "id" | "generation">, agent: StageName, chunk = 0): string {
  return `${runKey(run.id)}-${run.generation}-${agent}-${chunk}`;
}

function agentsOf({ mode }: Pick<EnqueuedRun, "mode">): readonly StageName[] {
  return mode === "research" ? researchAgents : agentNames;
}

export function isInBranch(agent: StageName): boolean {
  return branchAgents.some((name) => name === agent);
}

/** The job that runs last, outlives every other of its tree, and fails with any of them. */
export function rootOf(run: Pick<EnqueuedRun, "mode">): StageName {
  return agentsOf(run).at(-1) as StageName;
}

/** Children run first, so each stage is the parent of the one before. */
export function treeOf(run: EnqueuedRun): FlowJobNode {
  const job = (agent: StageName, chunk: number, children: FlowJobNode[]): FlowJobNode => ({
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
    ...(children.length && { children }),
  });
  const chain = (agents: StageName[], chunk: number, leaves: FlowJobNode[]): FlowJobNode[] =>
    agents.reduce((children, agent) => [job(agent, chunk, children)], leaves);
  const [branching, joined] = partition(agentsOf(run), isInBranch);
  const branches = range(run.chunks).flatMap((chunk) => chain(branching, chunk, []));
  return chain(joined, 0, branches)[0] as FlowJobNode;
}
