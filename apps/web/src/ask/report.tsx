import { type Citation, hasEnded, type Report } from "@muster/schema";
import { counted } from "@muster/schema/words";
import type { ReactNode } from "react";
import { Section } from "../kit/layout.tsx";
import { Badge, type Colour, OutsideLink } from "../kit/marks.tsx";
import { ago, inWords } from "../kit/words.ts";
import { RunIcon } from "../runs/run-icon.tsx";
import { hrefWith } from "../shell/route.ts";
import { Warnings } from "./chat.tsx";
import { Markdown } from "./markdown.tsx";

const verdicts: Record<string, [string, Colour]> = {
  PASS: ["passed", "green"],
  NEEDS_REVISION: ["needs revision", "amber"],
  WARN_USER: ["read with care", "amber"],
  FAIL: ["failed", "red"],
  BLOCK: ["blocked", "red"],
};

function Verdict({ of, verdict = "" }: { of: string; verdict?: string }): ReactNode {
  const [words, colour] = verdicts[verdict] ?? [];
  return words && <Badge colour={colour}>{`${of}: ${words}`}</Badge>;
}

function Cited({
  citation: { number, title, url, quote, confidence, task_id, author, at },
}: {
  citation: Citation;
}): ReactNode {
  return (
    <li>
      <div className="source-line">
        <span className="id">[{number}]</span>
        <b className="fill">
          <OutsideLink url={url}>{title}</OutsideLink>
        </b>
        {task_id && (
          <a className="link muted" href={hrefWith({ task: task_id })}>
            {task_id}
          </a>
        )}
      </div>
      <p className="prose">{quote}</p>
      <p className="muted small">
        {[`${inWords(confidence)} confidence`, author, at && ago(at)].filter(Boolean).join(" · ")}
      </p>
    </li>
  );
}

export function ReportBody({ report }: { report: Report }): ReactNode {
  const { question, status, stages, answer, error, citations, critique, safety, evaluation, made_by, tokens } = report;
  return (
    <article className="turn">
      <h2 className="title">{question}</h2>
      <div className="cluster">
        {evaluation && <Badge colour="blue">{`Grade ${evaluation.grade} · ${Math.round(evaluation.total)}`}</Badge>}
        <Verdict of="Critique" verdict={critique?.verdict} />
        <Verdict of="Safety" verdict={safety?.action} />
        {made_by && <Badge>{made_by === "rules" ? "Quotes chosen by rules" : counted(tokens, "token")}</Badge>}
      </div>
      {(!hasEnded(status) || error) && (
        <ol className="cluster stages" aria-label="Stages">
          {stages.map((stage) => (
            <li key={stage.agent} className="line">
              <RunIcon status={stage.status} /> {inWords(stage.agent)}
            </li>
          ))}
        </ol>
      )}
      {error && <p className="note red">{error}</p>}
      <Warnings of={report.warnings} />
      {answer && <Markdown text={answer} />}
      {citations.length > 0 && (
        <Section title="Citations">
          <ol className="card sources">
            {citations.map((citation) => (
              <Cited key={citation.number} citation={citation} />
            ))}
          </ol>
        </Section>
      )}
    </article>
  );
}
