import { dueInstant, type SignalKind, type Status, type TaskSummary, type Urgency, urgencies } from "@muster/schema";
import {
  Calendar,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleX,
  Contrast,
  GitPullRequest,
  Lock,
  type LucideIcon,
  Mail,
  MessageSquare,
  Mic,
  Pin,
  Siren,
  StickyNote,
} from "lucide-react";
import type { ReactNode } from "react";
import { me, now } from "../api/session.ts";
import { Badge } from "../kit/marks.tsx";
import { dayAndTime, dayName, inWords } from "../kit/words.ts";
import { hrefWith } from "../shell/route.ts";

const statusIcons: Record<Status, LucideIcon> = {
  triage: CircleHelp,
  backlog: CircleDashed,
  todo: Circle,
  in_progress: Contrast,
  done: CircleCheck,
  dismissed: CircleX,
};

const signalIcons: Record<SignalKind, LucideIcon> = {
  issue: CircleDot,
  pull_request: GitPullRequest,
  alert: Siren,
  email: Mail,
  message: MessageSquare,
  meeting: Mic,
  event: Calendar,
  note: StickyNote,
};

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const Icon = statusIcons[status];
  return <Icon className={`status ${status}`} role="img" aria-label={inWords(status)} />;
}

export function SignalIcon({ kind }: { kind: SignalKind }): ReactNode {
  const Icon = signalIcons[kind];
  return <Icon className="muted" role="img" aria-label={inWords(kind)} />;
}

export function UrgencyIcon({ urgency }: { urgency: Urgency }): ReactNode {
  const level = urgencies.indexOf(urgency);
  return (
    <svg className={`urgency ${urgency}`} viewBox="0 0 16 16" role="img">
      <title>{`${inWords(urgency)} urgency`}</title>
      {urgency === "critical" ? (
        <path
          fillRule="evenodd"
          d="M4 1h8a3 3 0 0 1 3 3v8a3 3 0 0 1-3 3H4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3m3 3v5h2V4zm0 6.2v2h2v-2z"
        />
      ) : (
        [0, 1, 2].map((bar) => (
          <rect
            key={bar}
            x={1.5 + bar * 5}
            y={9 - bar * 3.5}
            width={3}
            height={5 + bar * 3.5}
            rx={1}
            opacity={bar > level ? 0.25 : 1}
          />
        ))
      )}
    </svg>
  );
}

export function DueDay({ task: { due, closed_at } }: { task: TaskSummary }): ReactNode {
  if (!due) return null;
  const name = dayName(due);
  const isLate = dueInstant(due, me().zone) < now();
  const colour = isLate ? "red" : name === "Today" ? "amber" : "muted";
  return <span className={closed_at ? "muted" : colour}>{name}</span>;
}

/** The facts beside a task's status. */
export function Flags({ task }: { task: TaskSummary }): ReactNode {
  const [blocker, ...otherBlockers] = task.blocked_by;
  return (
    <>
      {task.live && <Badge colour="red">Live</Badge>}
      {task.pinned && <Pin className="muted" role="img" aria-label="Pinned" />}
      {task.private && <Lock className="muted" role="img" aria-label="Private" />}
      {blocker && (
        <Badge colour="amber">{`Waits for ${blocker}${otherBlockers.length ? ` +${otherBlockers.length}` : ""}`}</Badge>
      )}
      {task.waiting_on && <Badge colour="amber">Blocked</Badge>}
      {task.probably_done && <Badge colour="green">Probably done</Badge>}
      {task.failures > 0 && <Badge colour="red">Failed {task.failures}×</Badge>}
      {task.start_at && task.start_at > now() && <Badge>Until {dayAndTime(task.start_at)}</Badge>}
    </>
  );
}

/** Opens a task beside the current view. */
export function TaskLink({ id, title, children }: { id: string; title: string; children?: ReactNode }): ReactNode {
  return (
    <a className="task-link" href={hrefWith({ task: id })} title={title}>
      <span className="id">{id}</span>
      <span className="fill">{title}</span>
      {children}
    </a>
  );
}
