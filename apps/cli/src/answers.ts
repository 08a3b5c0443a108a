import type { TaskSummary } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { Command } from "commander";
import { api } from "./api.ts";
import { output } from "./print/output.ts";
import { renderWarnings } from "./print/runs.ts";
import { paragraph, sections } from "./print/table.ts";
import { renderHeadline } from "./print/tasks.ts";
import { paint } from "./print/text.ts";

type Render<Value> = (value: Value, zone: string) => string;

export async function myZone(): Promise<string> {
  return (await api("member_me", {})).zone;
}

/** For `output`: gives the renderer the caller's zone, which `--json` then need not ask for. */
export function inMyZone<Value>(render: Render<Value>): (value: Value) => Promise<string> {
  return async (value) => render(value, await myZone());
}

/** The same, below whatever makes the answer less complete than it looks. */
export function underWarnings<Value>(render: Render<Value>): (value: Value) => Promise<string> {
  return async (value) => {
    const [warnings, text] = await Promise.all([api("warning_list", {}), inMyZone(render)(value)]);
    return sections(renderWarnings(warnings.items), text);
  };
}

/** Prints what was done to a task, in one line. */
export async function confirm<Task extends TaskSummary>(
  command: Command,
  answer: Promise<Task>,
  done: string | ((task: Task) => string | Promise<string>),
): Promise<void> {
  await output(
    command,
    await answer,
    async (task) => `${typeof done === "string" ? done : await done(task)}: ${renderHeadline(task)}`,
  );
}

/** The same for several tasks. It fails if any of them refused. */
export async function confirmMany(
  command: Command,
  answer: Promise<Output<"task_edit_many">>,
  done: string,
): Promise<void> {
  const { items, refused } = await answer;
  if (refused.length) process.exitCode = 1;
  await output(command, { items, refused }, () =>
    [
      ...items.map((task) => `${done}: ${renderHeadline(task)}`),
      ...refused.map(({ id, message }) => paint("red", paragraph(`${id} is unchanged. ${message}`, 0))),
    ].join("\n"),
  );
}
