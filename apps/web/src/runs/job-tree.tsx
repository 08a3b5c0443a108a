import type { Run } from "@muster/schema";
import { counted, keptInWords } from "@muster/schema/words";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { Button } from "../kit/button.tsx";
import { Badge, Bar } from "../kit/marks.tsx";
import { elapsed, inWords } from "../kit/words.ts";
import { RunIcon } from "./run-icon.tsx";

function Stage({ stage, longest }: { stage: Run["stages"][number]; longest: number }): ReactNode {
  const facts = [
    ...Object.entries(stage.counts).map(([name, count]) => `${count} ${name.replace("_", " ")}`),
    stage.attempts > 1 && counted(stage.attempts, "attempt"),
    stage.tokens > 0 && counted(stage.tokens, "token"),
  ];
  return (
    <li>
      <div className="line">
        <RunIcon status={stage.status} />
        <b>{inWords(stage.agent)}</b>
        <span className="fill muted small">{facts.filter(Boolean).join(", ")}</span>
        <Bar share={stage.ms / longest} />
        <span className="muted figure">{stage.status === "completed" && elapsed(stage.ms)}</span>
      </div>
      {stage.warnings.map((warning) => (
        <p key={warning} className="amber small prose">
          {warning}
        </p>
      ))}
    </li>
  );
}

/** `listed` is the run, if the list has it. An older one is read by itself. */
export function JobTree({ id, listed }: { id: string; listed?: Run }): ReactNode {
  const { data, error } = useRead("run_show", { id }, { enabled: !listed });
  const run = listed ?? data;
  if (!run) return <p className="job-tree red">{error?.message}</p>;
  const longest = Math.max(...run.stages.map(({ ms }) => ms));
  const canRetry = may("run_retry") && (run.status === "failed" || (run.status === "cancelled" && run.mine));
  const canCancel = may("run_cancel") && run.mine && run.status !== "completed" && run.status !== "cancelled";
  return (
    <div className="job-tree">
      <div className="line">
        <h3>{run.id}</h3>
        <Badge>{inWords(run.mode)}</Badge>
        <span className="fill muted">
          {inWords(run.status)}
          {run.finished_at && ` after ${elapsed(Date.parse(run.finished_at) - Date.parse(run.created_at))}`}
          {run.reviewing && ", and a model is reviewing it"}
        </span>
        {canCancel && <Button onClick={() => write("run_cancel", { id })}>Cancel run</Button>}
        {canRetry && (
          <Button tone="primary" onClick={() => write("run_retry", { id })}>
            Retry
          </Button>
        )}
      </div>
      {run.error && <p className="note red prose">{run.error}</p>}
      {run.left && <p className="note prose">{keptInWords(run)}</p>}
      <ol aria-label="Stages">
        {run.stages.map((stage) => (
          <Stage key={stage.agent} stage={stage} longest={longest} />
        ))}
      </ol>
    </div>
  );
}
