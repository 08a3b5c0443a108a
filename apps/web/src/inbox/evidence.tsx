import type { Task } from "@muster/schema";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { Loaded, Section } from "../kit/layout.tsx";
import { Avatar } from "../kit/marks.tsx";
import { ago, dayAndTime, inWords } from "../kit/words.ts";
import { hrefWith } from "../shell/route.ts";
import { SourceLine } from "../task/sources.tsx";
import { StatusIcon, UrgencyIcon } from "../task/task-marks.tsx";
import type { Decision, InboxTask } from "./decisions.ts";

function Facts({ task }: { task: InboxTask | Task }): ReactNode {
  return (
    <p className="cluster facts muted">
      <a className="link" href={hrefWith({ task: task.id })}>
        {task.id}
      </a>
      <span className="line">
        <StatusIcon status={task.status} /> {inWords(task.status)}
      </span>
      <span className="line">
        <UrgencyIcon urgency={task.urgency} /> {inWords(task.urgency)}
      </span>
      <span className="line">
        <Avatar name={task.assignee} /> {task.assignee ?? "Nobody"}
      </span>
      {task.due && <span>Due {dayAndTime(task.due)}</span>}
      {task.hidden && <span>{Math.round(task.confidence * 100)}% sure</span>}
    </p>
  );
}

const LINES_BEFORE = 4;

/** Notes have many short lines, which would push the quote off the screen. */
function lastLines(text: string): string {
  const lines = text.split("\n");
  return lines.length > LINES_BEFORE ? `…${lines.slice(-LINES_BEFORE).join("\n")}` : text;
}

/** Each sentence that made the task, marked in the text around it. */
function Passages({ id }: { id: string }): ReactNode {
  return (
    <Loaded read={useRead("task_passages", { id })}>
      {({ items }) =>
        items.map((passage) => (
          <figure key={[passage.source, passage.id, passage.quote].join("\n")} className="card passage">
            <SourceLine source={passage} />
            {passage.title && <b className="prose">{passage.title}</b>}
            <blockquote className="prose">
              {lastLines(passage.before)}
              <mark>{passage.quote}</mark>
              {passage.after}
            </blockquote>
          </figure>
        ))
      }
    </Loaded>
  );
}

function Side({ task }: { task: InboxTask | Task }): ReactNode {
  return (
    <div className="side">
      <h2 className="title">{task.title}</h2>
      <Facts task={task} />
      <Passages id={task.id} />
    </div>
  );
}

function Twins({ task, other }: { task: InboxTask; other: InboxTask["duplicates"][number] }): ReactNode {
  return (
    <>
      <p className="note">{inWords(other.reason)}</p>
      <div className="twins">
        <Side task={task} />
        <Loaded read={useRead("task_why", { id: other.id })}>{(twin) => <Side task={twin} />}</Loaded>
      </div>
    </>
  );
}

function Failures({ id }: { id: string }): ReactNode {
  const comment = useRead("task_why", { id }).data?.comments.findLast(({ author }) => !author);
  return comment && <p className="note red prose">{comment.text}</p>;
}

function Request({ id }: { id: string }): ReactNode {
  return (
    <Loaded read={useRead("approval_show", { id })}>
      {({ title, kind, requester, created_at, expires_at, task_id, display, payload_hash }) => (
        <div className="side">
          <h2 className="title">{title}</h2>
          <p className="cluster facts muted">
            <span>{id}</span>
            <span className="line">
              <Avatar name={requester} /> {requester} asked {ago(created_at)}
            </span>
            <span>{kind}</span>
            {expires_at && <span>Expires {dayAndTime(expires_at)}</span>}
            {task_id && (
              <a className="link" href={hrefWith({ task: task_id })}>
                {task_id}
              </a>
            )}
          </p>
          <Section
            title="Exactly what will be done"
            aside={
              <code className="muted" title={payload_hash}>
                {payload_hash.slice(0, 12)}
              </code>
            }
          >
            <pre>{display}</pre>
          </Section>
        </div>
      )}
    </Loaded>
  );
}

/** What a person needs to see in order to decide. */
export function Evidence({ decision }: { decision: Decision }): ReactNode {
  if (decision.need === "approval") return <Request id={decision.id} />;
  const { need, task } = decision;
  if (need === "duplicate" && task.duplicates[0]) return <Twins task={task} other={task.duplicates[0]} />;
  return (
    <>
      <Side task={task} />
      {need === "escalated" && <Failures id={task.id} />}
    </>
  );
}
