import type { Run } from "@muster/schema";
import { paragraph } from "./table.ts";
import { counted, paint } from "./text.ts";

export function renderWarnings(warnings: string[]): string {
  return warnings.map((warning) => paint("yellow", paragraph(`! ${warning}`, 0))).join("\n");
}

export function renderRejects(rejects: { file: string; line: number | null; cause: string }[]): string {
  return rejects
    .map(({ file, line, cause }) => paint("red", paragraph(`${file}${line ? `:${line}` : ""}: ${cause}`, 0)))
    .join("\n");
}

export function renderCounts({ counts }: Pick<Run, "counts">): string {
  return [
    counted(counts.signals, "signal"),
    counts.duplicates && `${counts.duplicates} already known`,
    counted(counts.created, "new task"),
    counts.merged && `${counts.merged} merged`,
    counts.members && counted(counts.members, "member"),
    counts.too_old && `${counts.too_old} too old for a task (see --since)`,
    counts.rejected && `${counts.rejected} set aside`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function renderRun(run: Run): string {
  const failure = `${run.failed_agent ?? "The run"} failed: ${run.error}\nResume it with: muster runs retry ${run.id}`;
  return [
    paragraph(
      `${run.id} ${run.status}: ${renderCounts(run)}${run.tokens ? `, ${counted(run.tokens, "token")}` : ""}`,
      0,
    ),
    paint(
      "dim",
      run.stages.map(({ agent, status, ms }) => `${agent} ${status === "completed" ? `${ms} ms` : status}`).join(" → "),
    ),
    renderWarnings([...new Set(run.stages.flatMap(({ warnings }) => warnings))]),
    renderRejects(run.rejects),
    run.status === "failed" ? paint("red", paragraph(failure, 0)) : "",
  ]
    .filter(Boolean)
    .join("\n");
}
