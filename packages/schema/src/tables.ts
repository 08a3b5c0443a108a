export * from "./tables/edits.ts";
export * from "./tables/models.ts";
export * from "./tables/runs.ts";
export * from "./tables/signals.ts";
export * from "./tables/sources.ts";
export * from "./tables/tasks.ts";
export * from "./tables/team.ts";
