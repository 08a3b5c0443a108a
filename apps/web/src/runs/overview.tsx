import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { Loaded, Section } from "../kit/layout.tsx";
import { Totals } from "../kit/totals.tsx";
import { elapsed } from "../kit/words.ts";

export function Overview(): ReactNode {
  return (
    <Section title="Overview">
      <Loaded read={useRead("overview", {})}>
        {({ open_tasks, mean_audit_score, runs }) => (
          <Totals
            of={{
              "Open tasks": open_tasks.toLocaleString("en"),
              "Mean audit score": mean_audit_score ?? "–",
              "Median run": runs.median_ms === null ? "–" : elapsed(runs.median_ms),
              "Failed runs": runs.failed,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
