import type { Audit, Task } from "@muster/schema";
import type { ReactNode } from "react";
import { Section } from "../kit/layout.tsx";
import { Badge, Bar, type Colour } from "../kit/marks.tsx";
import { inWords } from "../kit/words.ts";

const verdictColours: Record<Audit["verdict"], Colour> = { actionable: "green", needs_info: "amber", blocked: "red" };

export function Factors({ task: { factors, score, reasons } }: { task: Task }): ReactNode {
  if (!factors.length) return null;
  return (
    <Section title="Score" aside={<b className="figure">{score.toFixed(1)}</b>}>
      <p className="muted">{inWords(reasons.join(" · "))}</p>
      <ul className="factors">
        {factors.map((factor) => (
          <li key={factor.name} title={`${Math.round(factor.weight * 100)}% of the score`}>
            <span>{inWords(factor.name)}</span>
            <Bar share={factor.score / 10} />
            <span className="figure">{factor.score.toFixed(1)}</span>
            <span className="muted small">{factor.reason}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function AuditNotes({ task: { audit } }: { task: Task }): ReactNode {
  if (!audit) return null;
  const verdict = (
    <Badge colour={verdictColours[audit.verdict]}>
      {inWords(audit.verdict)} · {Math.round(audit.score)}
    </Badge>
  );
  return (
    <Section title="Audit" aside={verdict}>
      <p className="muted">
        {audit.missing.length ? `Missing: ${audit.missing.join(", ").replaceAll("_", " ")}` : "Nothing is missing."}
      </p>
      <ul className="questions">
        {audit.questions.map((question) => (
          <li key={question}>{question}</li>
        ))}
      </ul>
    </Section>
  );
}
