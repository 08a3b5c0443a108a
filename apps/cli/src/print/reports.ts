import { sourceList } from "@muster/agents/research/markdown";
import type { Report } from "@muster/schema";
import type { ChatAnswer, EvalScores } from "@muster/schema/operations/research";
import { counted } from "@muster/schema/words";
import wrapAnsi from "wrap-ansi";
import { renderWarnings } from "./runs.ts";
import { sections } from "./table.ts";
import { inert, oneLine, paint, screenWidth } from "./text.ts";

const MARKUP = /\\([!-/:-@[-`{-~])|\*\*(?=\S)([^*\n]{1,200})\*\*|^\*([^*\n]{1,200})\*$/gm;

/** Markdown as plain words, with its emphasis in the terminal's own. */
function prose(markdown: string): string {
  const text = inert(markdown).replace(
    MARKUP,
    (_, escaped?: string, strong?: string, aside = "") =>
      escaped ?? (strong ? paint("bold", strong) : paint("dim", aside)),
  );
  return wrapAnsi(text, screenWidth(), { trim: false });
}

export function renderChat({ text, warnings }: ChatAnswer): string {
  return sections(prose(text), renderWarnings(warnings));
}

export function renderReport(report: Report): string {
  const { id, status, answer, error, citations, warnings, made_by, critique, safety, evaluation, tokens } = report;
  const facts = [
    id,
    made_by && `by ${made_by === "model" ? "a model" : "rules"}`,
    critique && `critique ${critique.verdict}`,
    safety && `safety ${safety.action}`,
    evaluation && `grade ${evaluation.grade}`,
    counted(tokens, "token"),
  ];
  return sections(
    prose(answer ?? error ?? `It is ${status}.`),
    prose(sourceList(citations)),
    renderWarnings(warnings),
    paint("dim", facts.filter(Boolean).join(" · ")),
  );
}

export function renderReportLine({ id, status, outcome, question }: Report): string {
  return `${id.padEnd(7)} ${(outcome ?? status).padEnd(17)} ${oneLine(question)}`.slice(0, screenWidth());
}

export function renderEvals({ model, tokens, warnings, groups }: EvalScores): string {
  const lines = groups.flatMap(({ name, score, cases }) => {
    const missed = cases.filter(({ passed }) => !passed);
    const written = cases.filter(({ made_by }) => made_by === "model").length;
    const counts = `${cases.length - missed.length} of ${cases.length}${model ? `, ${written} in the model's words` : ""}`;
    return [
      `${paint("bold", name.padEnd(12))} ${String(score).padStart(3)}  ${counts}`,
      ...missed.map((each) => paint("dim", `  missed: ${each.name} (${each.got})`)),
    ];
  });
  const heading = model
    ? `${oneLine(model)}, ${counted(tokens, "token")}`
    : "No model is set, so this measures the rules.";
  return sections(heading, lines.join("\n"), renderWarnings(warnings));
}
