import { hasEnded, type Run } from "@muster/schema";
import { countsInWords, keptInWords } from "@muster/schema/words";

export function runInWords({ status, failed_agent, error, counts, left }: Run): string {
  if (status === "failed") return `Failed${failed_agent ? ` in ${failed_agent}` : ""}: ${error}`;
  if (left) return `Cancelled. ${keptInWords({ counts, left })}`;
  return countsInWords({ counts }) || (hasEnded(status) ? "Nothing new" : "Under way");
}
