import { type ReactNode, Suspense, useEffect } from "react";
import { followJournal } from "../api/live.ts";
import { may } from "../api/session.ts";
import { useCommands, useKeyboard } from "../kit/commands.ts";
import { Dialogs } from "../kit/dialog.tsx";
import { Toasts } from "../kit/toasts.tsx";
import { TaskPanel } from "../task/task-panel.tsx";
import { TodayView } from "../today/today-view.tsx";
import { DropZone } from "./drop-zone.tsx";
import { Fallback } from "./fallback.tsx";
import { Notices } from "./notices.tsx";
import { pageCommands } from "./page-commands.tsx";
import { useRoute } from "./route.ts";
import { Sidebar } from "./sidebar.tsx";
import { views } from "./views.ts";

export function Shell(): ReactNode {
  const { view, params } = useRoute();
  const Shown = views.find(({ name }) => name === view)?.component ?? TodayView;
  useEffect(followJournal, []);
  useKeyboard();
  useCommands("page", pageCommands());
  return (
    <div className="shell">
      <Sidebar />
      <div className="sheet">
        <Fallback key={view}>
          <main>
            <Notices />
            <Suspense>
              <Shown />
            </Suspense>
          </main>
          {params.task && <TaskPanel id={params.task} />}
        </Fallback>
      </div>
      {may("run_start") && <DropZone />}
      <Dialogs />
      <Toasts />
    </div>
  );
}
