import { may } from "../api/session.ts";
import { undoLast } from "../api/write.ts";
import { Key } from "../kit/button.tsx";
import { currentCommands, type Offered } from "../kit/commands.ts";
import { showDialog } from "../kit/dialog.tsx";
import { choose } from "../kit/picker.tsx";
import { inWords } from "../kit/words.ts";
import { showNewTask } from "../task/new-task.tsx";
import { searchTasks } from "../task/search.tsx";
import { go, hrefOf, openTask } from "./route.ts";
import { setTheme, themes } from "./theme.ts";
import { pickFiles } from "./upload.ts";
import { views } from "./views.ts";

export function showPalette(): void {
  const choices = currentCommands().filter(({ moves, run }) => !moves && run !== showPalette);
  choose({ title: "Run a command or find a task", choices, more: searchTasks(openTask) });
}

export function showKeys(): void {
  const keyed = currentCommands().filter(({ keys }) => keys);
  showDialog(
    "Keys in this view",
    <dl className="keys">
      {keyed.map(({ label, keys }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <Key name={keys?.[0]} />
          </dd>
        </div>
      ))}
    </dl>,
  );
}

export function pageCommands(): Offered {
  return [
    may("task_add") && { label: "New task", keys: ["c"], run: showNewTask },
    may("undo") && { label: "Undo", keys: ["z"], run: undoLast },
    may("run_start") && { label: "Run files", keys: ["u"], run: pickFiles },
    { label: "Search and commands", keys: ["Mod+k", "/"], run: showPalette },
    ...views.map(({ name }, place) => ({
      label: `Go to ${inWords(name)}`,
      keys: [String(place + 1)],
      run: () => go(hrefOf(name)),
    })),
    ...themes.map((theme) => ({ label: `Use the ${theme} theme`, run: () => setTheme(theme) })),
    { label: "Show the keys", keys: ["?"], run: showKeys },
  ];
}
