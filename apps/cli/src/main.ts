#!/usr/bin/env node
import { MusterError, messageOf } from "@muster/schema/errors";
import { CommanderError } from "commander";
import { printJson } from "./print/output.ts";
import { inert, paint } from "./print/text.ts";
import { createProgram } from "./program.ts";

const WRONG_USAGE = 2;

function report(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  const isUsage = error instanceof CommanderError;
  const { code, message, details } =
    error instanceof MusterError ? error : new MusterError(isUsage ? "invalid" : "internal", messageOf(error));
  if (process.argv.includes("--json")) printJson({ error: { code, message, ...details } });
  else if (!isUsage) console.error(`${paint("red", "error:", process.stderr)} ${inert(message)}`);
  return code === "invalid" ? WRONG_USAGE : 1;
}

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", () => process.exit());

try {
  const program = await createProgram(process.argv.slice(2).find((word) => word !== "--json"));
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
