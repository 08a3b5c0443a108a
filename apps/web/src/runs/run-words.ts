import { hasEnded, type Run } from "@muster/schema";
import { countsInWords } from "@muster/schema/words";

export function runInWords({ status, failed_agent, error, counts }: Run): string {
  if (status === "failed") return `Failed${failed_agent ? ` in ${failed_agent}` : ""}: ${error}`;
  return countsInWords({ counts }) || (hasEnded(status) ? "Nothing new" : "Under way");
}
