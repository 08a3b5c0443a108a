import { isClosed, type SourceState } from "@muster/schema";
import { stateOf, synonyms } from "../synonyms.ts";

/** Jira's status categories and Linear's state types, where `stateOf` does not know them. */
const categoryOf = synonyms({ in_progress: "indeterminate" });

/** Teams name their own statuses, so the tracker's category says whether an item is closed, and the name adds detail. */
export function trackerState(status: { name?: string; category?: string; resolution?: string }): SourceState {
  const named = stateOf(status.name) ?? guess(status.name ?? "");
  const resolution = stateOf(status.resolution);
  const resolved = status.resolution !== undefined && resolution !== "open";
  const category = categoryOf(status.category) ?? stateOf(status.category) ?? named ?? (resolved ? "done" : "open");
  if (isClosed(category)) return [category, named, resolution].includes("dismissed") ? "dismissed" : "done";
  return named === "blocked" || named === "backlog" ? named : category;
}

function guess(name: string): SourceState | undefined {
  if (/^(blocked|waiting|awaiting)\b/i.test(name)) return "blocked";
  return /\bin (progress|review|test)/i.test(name) ? "in_progress" : undefined;
}
