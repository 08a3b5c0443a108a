import { ChevronLeft, Inbox } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { prefetch } from "../api/read.ts";
import { CommandButton, IconButton } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { type Cursor, focusRow, useCursor } from "../kit/cursor.ts";
import { Empty, Loaded, Scroller, View } from "../kit/layout.tsx";
import { ago } from "../kit/words.ts";
import { followWithPanel, openTask, useRoute } from "../shell/route.ts";
import { answersTo } from "./answers.tsx";
import { type Decision, useDecisions } from "./decisions.ts";
import { Evidence } from "./evidence.tsx";
import { wordings } from "./needs.ts";
import "./inbox.css";

function taskOf(decision: Decision | undefined): string | null {
  return (decision?.need === "approval" ? decision.approval.task_id : decision?.id) ?? null;
}

export function InboxView(): ReactNode {
  const { decisions, read } = useDecisions();
  return (
    <View title="Inbox">
      <Loaded read={read}>
        {() =>
          decisions.length ? (
            <Triage decisions={decisions} />
          ) : (
            <Empty icon={Inbox} title="Nothing needs you">
              <p>Unsure findings, possible duplicates, approvals and escalations come here.</p>
            </Empty>
          )
        }
      </Loaded>
    </View>
  );
}

function Triage({ decisions }: { decisions: Decision[] }): ReactNode {
  const { at } = useRoute().params;
  // A narrow screen has room for the list or for one decision.
  const [isReading, setReading] = useState(Boolean(at));
  const cursor = useCursor(
    decisions,
    (decision) => {
      focusRow(decision);
      followWithPanel(taskOf(decision));
    },
    at,
  );
  const decision = cursor.row as Decision;
  const answers = answersTo(decision);
  const [task, next] = [taskOf(decision), taskOf(decisions[cursor.place + 1])];
  useEffect(() => void (next && prefetch("task_passages", { id: next })), [next]);
  useCommands("row", answers);
  useCommands("view", [
    ...cursor.commands,
    task !== null && { label: "Open the task", keys: ["o"], run: () => openTask(task) },
  ]);
  return (
    <div className={isReading ? "inbox reading" : "inbox"}>
      <ul className="decisions" aria-label="Decisions">
        {decisions.map((one) => (
          <Row key={one.id} decision={one} cursor={cursor} onOpen={() => setReading(true)} />
        ))}
      </ul>
      <div className="decision">
        <header>
          <IconButton icon={ChevronLeft} label="Back to the list" onClick={() => setReading(false)} />
          <b className="fill">{wordings[decision.need].question}</b>
          <div className="cluster">
            {answers.map((command, place) => (
              <CommandButton key={command.label} command={command} tone={place ? undefined : "primary"} />
            ))}
          </div>
        </header>
        <Scroller key={decision.id} label="Evidence" className="evidence">
          <Evidence decision={decision} />
        </Scroller>
      </div>
    </div>
  );
}

function Row({
  decision,
  cursor,
  onOpen,
}: {
  decision: Decision;
  cursor: Cursor<Decision>;
  onOpen(): void;
}): ReactNode {
  const { icon: Icon, colour, name } = wordings[decision.need];
  const select = (): void => cursor.moveTo(decision);
  return (
    <li>
      <button
        type="button"
        data-row={decision.id}
        aria-current={decision === cursor.row}
        onFocus={select}
        onClick={() => {
          select();
          onOpen();
        }}
      >
        <Icon className={colour} />
        <b className="fill">{decision.title}</b>
        <span className="line muted small">
          <span className="fill">
            {name} · {decision.id}
          </span>
          <time>{ago(decision.at)}</time>
        </span>
      </button>
    </li>
  );
}
