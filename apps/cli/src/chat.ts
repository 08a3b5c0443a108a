import { createInterface } from "node:readline";
import { MusterError } from "@muster/schema";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { callStreaming } from "@muster/schema/streaming";
import { connection } from "./api.ts";
import { showProgress } from "./print/output.ts";
import { renderChat } from "./print/reports.ts";
import { inert, paint } from "./print/text.ts";

const TURNS_REMEMBERED = 6;

export function say(text: string, history: string[] = []): Promise<ChatAnswer> {
  return callStreaming(connection(), "chat", { text, history }, showProgress).finally(showProgress);
}

/** Answers line after line, until "exit" or the end of the input. A refusal ends only its own turn. */
export async function converse(): Promise<void> {
  connection();
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: paint("bold", "> ") });
  const history: string[] = [];
  console.log('Ask about your work. "help" has examples, and "exit" ends.');
  terminal.prompt();
  for await (const line of terminal) {
    const text = line.trim();
    if (/^(?:exit|quit)$/i.test(text)) break;
    try {
      if (text) console.log(`\n${renderChat(await say(text, history.slice(-TURNS_REMEMBERED)))}\n`);
      if (text) history.push(text);
    } catch (error) {
      if (!(error instanceof MusterError)) throw error;
      console.error(`${paint("red", "error:", process.stderr)} ${inert(error.message)}`);
    }
    process.stdout.write(terminal.getPrompt());
  }
  terminal.close();
}
