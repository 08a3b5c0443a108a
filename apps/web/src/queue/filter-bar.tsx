import { statuses, taskKinds, urgencies } from "@muster/schema";
import { uniq } from "es-toolkit";
import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { useRead } from "../api/read.ts";
import { Button, Key } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { type Option, Options } from "../kit/form.tsx";
import { inWords } from "../kit/words.ts";
import { go, hrefOf, hrefWith, type Route, useRoute } from "../shell/route.ts";
import type { Filters } from "./task-window.ts";

const FILTERS = ["status", "assignee", "urgency", "due", "kind", "goal", "label", "source", "where"] as const;
const ANY_STATUS = "any";

/** The server refuses a value that it does not know, by name. */
export function filtersIn(params: Route["params"]): Filters {
  if (params.q?.trim()) return { q: params.q.trim() };
  const { status, ...rest } = Object.fromEntries(
    FILTERS.filter((name) => params[name]).map((name) => [name, params[name]]),
  );
  return { ...rest, ...(status === ANY_STATUS ? { all: true } : status && { status }) } as Filters;
}

function set(name: string, value: string): void {
  go(hrefWith({ [name]: value }), { replace: true });
}

function worded(names: readonly string[]): Option[] {
  return names.map((name) => [name, inWords(name)]);
}

export function SearchBox(): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useCommands("view", [{ label: "Search the queue", keys: ["/"], run: () => input.current?.select() }]);
  const toResults = ({ key }: KeyboardEvent): unknown =>
    (key === "Enter" || key === "ArrowDown") && input.current?.blur();
  return (
    <label className="search">
      <Search />
      <input
        ref={input}
        aria-label="Search the queue"
        placeholder="Search all tasks"
        value={useRoute().params.q ?? ""}
        onChange={({ target }) => set("q", target.value)}
        onKeyDown={toResults}
      />
      <Key name="/" />
    </label>
  );
}

/** It takes effect with Enter, since half a filter is a mistake. */
function WhereBox({ where }: { where: string }): ReactNode {
  return (
    <input
      className={where ? "chip set where" : "chip where"}
      aria-label="Filter"
      placeholder="type:bug -is:blocked due<=friday"
      defaultValue={where}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && set("where", currentTarget.value.trim())}
    />
  );
}

/** `seen` has the labels and sources of the tasks in view, which are offered while one types. */
export function FilterBar({ seen }: { seen: Record<"label" | "source", string[]> }): ReactNode {
  const { params } = useRoute();
  const members = useRead("member_list", {}).data?.items ?? [];
  const goals = useRead("goal_list", { limit: 1000 }).data?.items ?? [];
  const menus: Record<string, Option[]> = {
    status: [...worded(statuses), [ANY_STATUS, "Open and closed"]],
    assignee: [["me", "Mine"], ["none", "Unassigned"], ...members.map(({ name }) => name)],
    urgency: worded(urgencies.toReversed()),
    due: [
      ["0d", "Due by now"],
      ["1d", "Due in a day"],
      ["1w", "Due in a week"],
    ],
    kind: worded(taskKinds),
    ...(goals.length && { goal: goals.map(({ id, title }) => [id, title]) }),
  };
  if (params.q?.trim()) return <p className="filters muted">Open and closed tasks that match, with no filter.</p>;
  return (
    <div className="filters">
      {Object.entries(menus).map(([name, options]) => (
        <select
          key={name}
          className={params[name] ? "chip set" : "chip"}
          aria-label={inWords(name)}
          value={params[name] ?? ""}
          onChange={({ target }) => set(name, target.value)}
        >
          <Options of={[["", inWords(name)], ...options]} />
        </select>
      ))}
      {Object.entries(seen).map(([name, values]) => (
        <span key={name}>
          <input
            className={params[name] ? "chip set" : "chip"}
            aria-label={inWords(name)}
            placeholder={inWords(name)}
            list={`seen-${name}`}
            value={params[name] ?? ""}
            onChange={({ target }) => set(name, target.value)}
          />
          <datalist id={`seen-${name}`}>
            <Options of={uniq(values)} />
          </datalist>
        </span>
      ))}
      <WhereBox key={params.where} where={params.where ?? ""} />
      {FILTERS.some((name) => params[name]) && (
        <Button tone="quiet" onClick={() => go(hrefOf("queue", { task: params.task }))}>
          Clear
        </Button>
      )}
    </div>
  );
}
