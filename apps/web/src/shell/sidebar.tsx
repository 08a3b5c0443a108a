import { Keyboard, Search, SquarePen, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { may, me } from "../api/session.ts";
import { useDecisions } from "../inbox/decisions.ts";
import { IconButton, Key } from "../kit/button.tsx";
import { Avatar } from "../kit/marks.tsx";
import { inWords } from "../kit/words.ts";
import { showNewTask } from "../task/new-task.tsx";
import logo from "./logo.svg";
import { showKeys, showPalette } from "./page-commands.tsx";
import { hrefOf, useRoute } from "./route.ts";
import { pickFiles } from "./upload.ts";
import { views } from "./views.ts";

export function Sidebar(): ReactNode {
  const { view } = useRoute();
  const { decisions, hasMore } = useDecisions();
  return (
    <header className="sidebar">
      <div className="brand">
        <img src={logo} alt="" width={20} height={20} />
        <b className="fill">Muster</b>
        <IconButton icon={Search} label="Search and commands" onClick={showPalette} />
        {may("task_add") && <IconButton icon={SquarePen} label="New task" onClick={showNewTask} />}
      </div>
      <nav aria-label="Views">
        {views.map(({ name, icon: Icon }, place) => (
          <a key={name} href={hrefOf(name)} aria-current={name === view ? "page" : undefined}>
            <Icon />
            <span className="fill">{inWords(name)}</span>
            {name === "inbox" && decisions.length > 0 && (
              <span className="count">
                {decisions.length}
                {hasMore && "+"}
              </span>
            )}
            <Key name={String(place + 1)} aria-hidden />
          </a>
        ))}
      </nav>
      <div className="account">
        <Avatar name={me().name} />
        <span className="fill">{me().name}</span>
        {may("run_start") && <IconButton icon={Upload} label="Run files" onClick={pickFiles} />}
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={showKeys} />
      </div>
    </header>
  );
}
