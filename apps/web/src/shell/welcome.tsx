import { Plug, SquarePen, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { showNewTask } from "../task/new-task.tsx";
import logo from "./logo.svg";
import { go, hrefOf } from "./route.ts";
import { pickFiles } from "./upload.ts";

const ways = [
  {
    needs: "run_start",
    icon: Upload,
    title: "Drop files anywhere",
    text: "A mailbox, a Slack or tracker export, meeting notes, a calendar.",
    run: pickFiles,
  },
  {
    needs: "source_add",
    icon: Plug,
    title: "Connect a source",
    text: "GitHub, Jira, Linear, Slack, alerts or IMAP, as they happen.",
    run: () => go(hrefOf("settings", { tab: "sources" })),
  },
  {
    needs: "task_add",
    icon: SquarePen,
    title: "Add a task",
    text: "Write it in plain words, and Muster ranks and plans it.",
    run: showNewTask,
  },
] as const;

export function useIsStoreEmpty(): boolean {
  return useRead("task_list", { all: true, limit: 1 }).data?.items.length === 0;
}

export function Welcome(): ReactNode {
  return (
    <div className="empty welcome">
      <img src={logo} alt="" width={40} height={40} />
      <h2>Bring in your first signals</h2>
      <p>Muster finds the work in them, merges what is the same, and plans your day.</p>
      <div className="ways">
        {ways
          .filter(({ needs }) => may(needs))
          .map(({ icon: Icon, title, text, run }) => (
            <button key={title} type="button" className="card" onClick={run}>
              <Icon />
              <b>{title}</b>
              <span className="muted">{text}</span>
            </button>
          ))}
      </div>
      <p>
        From a terminal: <code>muster run inbox.mbox issues.json</code>
      </p>
    </div>
  );
}
