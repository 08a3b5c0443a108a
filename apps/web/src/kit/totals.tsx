import type { ReactNode } from "react";

/** A row of figures, each under its name. */
export function Totals({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="totals">
      {Object.entries(of).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
