import type { ReactNode } from "react";
import { useDecisions } from "../inbox/decisions.ts";
import { wordings } from "../inbox/needs.ts";
import { Section } from "../kit/layout.tsx";
import { hrefOf } from "../shell/route.ts";

const SHOWN = 3;

/** The top of the inbox. */
export function Waiting(): ReactNode {
  const { decisions } = useDecisions();
  if (!decisions.length) return null;
  return (
    <Section title="Needs a decision">
      <ul className="notes">
        {decisions.slice(0, SHOWN).map(({ id, title, need }) => (
          <li key={id}>
            <a className="task-link" href={hrefOf("inbox", { at: id })}>
              <span className="id">{id}</span>
              <span className="fill">{title}</span>
            </a>
            <p className="muted small">{wordings[need].question}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
