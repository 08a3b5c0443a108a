import type { Command } from "commander";
import { oneLine, screenWidth } from "./text.ts";

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined)}\n`);
}

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

/** Prints a command's result: as JSON if that was asked for, or else in words. */
export async function output<Value>(
  command: Command,
  value: Value,
  render: (value: Value) => string | Promise<string>,
): Promise<void> {
  if (wantsJson(command)) printJson(value);
  else process.stdout.write(`${await render(value)}\n`);
}

/** Overwrites one line on a terminal. With no text, it clears the line. */
export function showProgress(text = "", share?: number): void {
  if (!process.stderr.isTTY) return;
  const bar = share === undefined ? "" : `${"█".repeat(Math.round(share * 20)).padEnd(20, "░")} `;
  process.stderr.write(`\r\x1b[2K${(bar + oneLine(text)).slice(0, screenWidth() - 1)}`);
}
