// Each file has the queries of one topic: `member` for any store, and `system` for triage and background work alone.

export * as approvals from "./queries/approvals.ts";
export * as candidates from "./queries/candidates.ts";
export * as claims from "./queries/claims.ts";
export * as comments from "./queries/comments.ts";
export * as deliveries from "./queries/deliveries.ts";
export * as events from "./queries/events.ts";
export * as goals from "./queries/goals.ts";
export * as health from "./queries/health.ts";
export * as links from "./queries/links.ts";
export * as locks from "./queries/locks.ts";
export * as merges from "./queries/merges.ts";
export * as models from "./queries/models.ts";
export * as plans from "./queries/plans.ts";
export * as queue from "./queries/queue.ts";
export * as reports from "./queries/reports.ts";
export * as runs from "./queries/runs.ts";
export * as scores from "./queries/scores.ts";
export * as search from "./queries/search.ts";
export * as signals from "./queries/signals.ts";
export * as sources from "./queries/sources.ts";
export * as tasks from "./queries/tasks.ts";
export * as team from "./queries/team.ts";
export * as tokens from "./queries/tokens.ts";
export * as undo from "./queries/undo.ts";
export * as upkeep from "./queries/upkeep.ts";
export * as webhooks from "./queries/webhooks.ts";
