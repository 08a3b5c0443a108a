import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A row of GitBugs (Avinash Patil, CC BY 4.0), with the links and priority that its project's contributors set. */
export interface Report {
  id: string;
  created: string;
  title: string;
  body: string;
  priority: string | null;
  /** The earliest report of its group of duplicates. */
  duplicate_of: string | null;
}

/** One tracker's reports, oldest first. */
export function readReports(folder: string, tracker: string): Report[] {
  const lines = readFileSync(join(folder, "duplicates", `${tracker}.jsonl`), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}
