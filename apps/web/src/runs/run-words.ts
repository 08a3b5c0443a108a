import { hasEnded, type Run } from "@muster/schema";
import { counted } from "../kit/words.ts";

export function runInWords({ status, failed_agent, error, counts }: Run): string {
  if (status === "failed") return `Failed${failed_agent ? ` in ${failed_agent}` : ""}: ${error}`;
  const parts = [
    counts.signals > 0 && counted(counts.signals, "signal"),
    counts.created > 0 && counted(counts.created, "new task"),
    counts.merged > 0 && `${counts.merged} merged`,
    counts.duplicates > 0 && `${counts.duplicates} already known`,
    counts.too_old > 0 && `${counts.too_old} too old`,
    counts.rejected > 0 && `${counts.rejected} set aside`,
    !counts.signals && counts.scored > 0 && `${counted(counts.scored, "task")} scored`,
  ];
  return parts.filter(Boolean).join(", ") || (hasEnded(status) ? "Nothing new" : "Under way");
}
