export const signalKinds = ["issue", "pull_request", "alert", "email", "message", "meeting", "event", "note"] as const;
export type SignalKind = (typeof signalKinds)[number];

/** What a source says of its own item. */
export const sourceStates = ["open", "in_progress", "backlog", "blocked", "done", "dismissed"] as const;
export type SourceState = (typeof sourceStates)[number];

export const statuses = ["triage", "backlog", "todo", "in_progress", "done", "dismissed"] as const;
export type Status = (typeof statuses)[number];

export const taskTypes = ["bug", "incident", "security", "feature", "review", "chore", "question"] as const;
export type TaskType = (typeof taskTypes)[number];

export const taskKinds = ["ship", "scout"] as const;
export type TaskKind = (typeof taskKinds)[number];

/** From least to most. */
export const urgencies = ["low", "medium", "high", "critical"] as const;
export type Urgency = (typeof urgencies)[number];

/** The queue sorts by tier, then score, then age. */
export const tiers = { live: 0, pinned: 1, critical: 2, normal: 3, backlog: 4, closed: 5 } as const;
export type Tier = (typeof tiers)[keyof typeof tiers];

/** A run has a job of each of these for every chunk of its input. Those branches meet in the next stage. */
export const branchAgents = ["ingest", "extract"] as const;
/** The stages of triage, in the order that a run's job tree, an urgent capture and `preview` all follow. */
export const agentNames = [...branchAgents, "fuse", "audit", "rank", "plan"] as const;
export type AgentName = (typeof agentNames)[number];

export const researchAgents = ["outline", "research", "summarize", "critique", "safety", "evaluate"] as const;
export type ResearchAgent = (typeof researchAgents)[number];

/** The agents of both job trees. Each has a queue. */
export const stageNames = [...agentNames, ...researchAgents] as const;
export type StageName = (typeof stageNames)[number];

export function isClosed(state: SourceState | Status): boolean {
  return state === "done" || state === "dismissed";
}

export function taskKey(number: number): string {
  return `MU-${number}`;
}

/** A plan counts its other ready tasks no further, so that it costs no more in a large store. */
export const MORE_COUNTED = 1000;
/** A plan draws on this many of the best ready tasks. */
export const READY_PLANNED = 50;
