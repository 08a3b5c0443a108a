import type { Task } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { Split } from "lucide-react";
import type { ReactNode } from "react";
import { may } from "../api/session.ts";
import { changed, write } from "../api/write.ts";
import { IconButton } from "../kit/button.tsx";
import { Section } from "../kit/layout.tsx";
import { OutsideLink } from "../kit/marks.tsx";
import { ago } from "../kit/words.ts";
import { SignalIcon } from "./task-marks.tsx";

type TaskSignal = Task["signals"][number];

export function SourceLine({
  source,
  children,
}: {
  source: Pick<TaskSignal, "source" | "id" | "kind" | "url" | "author" | "at">;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="source-line">
      <SignalIcon kind={source.kind} />
      <b>{source.source}</b>
      <span className="fill muted">
        <OutsideLink url={source.url}>{source.url ? source.id : (source.author ?? source.id)}</OutsideLink>
      </span>
      <time className="muted">{ago(source.at)}</time>
      {children}
    </div>
  );
}

function keyOf({ source, id, quote }: TaskSignal): string {
  return [source, id, quote].join("\n");
}

export function Sources({ task }: { task: Task }): ReactNode {
  const sources = uniqBy(task.signals, keyOf);
  if (!sources.length) return null;
  const splitOff = ({ source, id }: TaskSignal): unknown =>
    write(
      "task_unmerge",
      { id: task.id, source, signal: id },
      { outcome: (made) => changed(`Split off as ${made.id}`) },
    );
  return (
    <Section title="Sources" aside={<span className="muted">{sources.length}</span>}>
      <ul className="card sources">
        {sources.map((source) => (
          <li key={keyOf(source)}>
            <SourceLine source={source}>
              {sources.length > 1 && may("task_unmerge") && (
                <IconButton icon={Split} label="Make it a task of its own" onClick={() => splitOff(source)} />
              )}
            </SourceLine>
            <p className="prose">{source.quote}</p>
            {source.joined && <p className="muted small">Joined: {source.joined}</p>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
