import type { Run } from "@muster/schema";
import { counted, countsInWords, keptInWords, placeOf } from "@muster/schema/words";
import { paragraph } from "./table.ts";
import { paint } from "./text.ts";

const AFTER_CANCEL = `To go on, send the same input again or use "muster runs retry". "muster forget" erases it.`;

export function renderWarnings(warnings: string[]): string {
  return warnings.map((warning) => paint("yellow", paragraph(`! ${warning}`, 0))).join("\n");
}

export function renderRejects(rejects: { file: string; line: number | null; cause: string }[]): string {
  return rejects.map((reject) => paint("red", paragraph(`${placeOf(reject)}: ${reject.cause}`, 0))).join("\n");
}

export function renderRun(run: Run): string {
  const failure = `${run.failed_agent ?? "The run"} failed: ${run.error}\nResume it with: muster runs retry ${run.id}`;
  const outcome = [countsInWords(run) || "nothing new", run.tokens && counted(run.tokens, "token")];
  return [
    paragraph(`${run.id} ${run.status}: ${outcome.filter(Boolean).join(", ")}`, 0),
    paint(
      "dim",
      run.stages.map(({ agent, status, ms }) => `${agent} ${status === "completed" ? `${ms} ms` : status}`).join(" → "),
    ),
    renderWarnings([...new Set(run.stages.flatMap(({ warnings }) => warnings))]),
    renderRejects(run.rejects),
    run.counts.too_old ? paragraph("To make tasks of older requests too, pass --since DATE.", 0) : "",
    run.left ? paragraph(`${keptInWords(run)} ${AFTER_CANCEL}`, 0) : "",
    run.status === "failed" ? paint("red", paragraph(failure, 0)) : "",
  ]
    .filter(Boolean)
    .join("\n");
}
