import type { TaskSummary } from "@muster/schema";
import type { Command } from "commander";
import { api } from "../api.ts";
import { output } from "./output.ts";
import { renderHeadline } from "./tasks.ts";

export async function myZone(): Promise<string> {
  return (await api("member_me", {})).zone;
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
