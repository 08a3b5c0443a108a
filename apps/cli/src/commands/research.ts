import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { audiences, hasEnded, MusterError, messageOf, type Report } from "@muster/schema";
import { evalGroups } from "@muster/schema/operations/research";
import { callStreaming } from "@muster/schema/streaming";
import { Argument, type Command } from "commander";
import { api, connection, readPages } from "../api.ts";
import { converse, say } from "../chat.ts";
import { define } from "../define.ts";
import { choice, collect, LIMIT, wholeNumber } from "../options.ts";
import { output, showProgress, wantsJson } from "../print/output.ts";
import { renderChat, renderEvals, renderReport, renderReportLine } from "../print/reports.ts";

async function readDocument(path: string): Promise<{ name: string; text: string }> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new MusterError("invalid", `Cannot read ${path}: ${messageOf(error)}`);
  });
  const { legacyHookDecode } = await import("@exodus/bytes/encoding-lite.js");
  const text = legacyHookDecode(bytes);
  if (text.includes("\0")) throw new MusterError("invalid", `${path} is not text. Attach it as text or Markdown.`);
  return { name: basename(path), text };
}

async function awaitReport(started: Report): Promise<Report> {
  let report = started;
  while (!hasEnded(report.status)) {
    const done = report.stages.filter(({ status }) => status === "completed").length;
    const step = report.status === "queued" ? "waiting for the outline" : report.stages[done]?.agent;
    showProgress(`${report.id}: ${step}`, done / report.stages.length);
    report = await api("research_show", { id: report.id, wait: 1 });
  }
  showProgress();
  return report;
}

function printReport(command: Command, report: Report): Promise<void> {
  const isDelivered = report.outcome === "ANSWERED" || report.outcome === "INSUFFICIENT_DATA";
  if (hasEnded(report.status) && !isDelivered) process.exitCode = 1;
  return output(command, report, renderReport);
}

export function addResearchCommands(program: Command): void {
  define(program, "chat [text...]", "ask the copilot, once or in a conversation", 'muster chat "what is next?"').action(
    async (words: string[], _, command) => {
      if (!words.length && process.stdin.isTTY && !wantsJson(command)) return converse();
      await output(command, await say(words.length ? words.join(" ") : await readAll(process.stdin)), renderChat);
    },
  );

  define(program, "ask <text...>", "have a question researched, with citations", 'muster ask "why is the export slow?"')
    .addOption(choice("audience", "whom the answer is for", audiences))
    .option("--words <count>", "stay under this many words, and not 300", wholeNumber)
    .option("--attach <file>", "search this text file too", collect)
    .option("--no-wait", "print the report's id and leave it to run")
    .action(async (text: string[], { audience, words, attach = [], wait }, command) => {
      const documents = await Promise.all((attach as string[]).map(readDocument));
      const started = await api("research_start", { question: text.join(" "), audience, words, documents });
      await printReport(command, wait ? await awaitReport(started) : started);
    });

  define(program, "reports [id]", "list the reports of research, or show one", "muster reports R-12")
    .option("--task <id>", "only those of this scout task")
    .option(...LIMIT, 20)
    .action(async (id: string | undefined, { task, limit }, command) => {
      if (id) return printReport(command, await api("research_show", { id }));
      const page = await readPages((paging) => api("research_list", { ...paging, task }), limit);
      await output(command, page, ({ items }) => items.map(renderReportLine).join("\n") || "There are no reports.");
    });

  define(program, "eval", "score the research agents with the server's model", "muster eval safety")
    .addArgument(new Argument("[groups...]", "by default all").choices(evalGroups))
    .action(async (groups, _, command) => {
      const input = groups.length ? { groups } : {};
      const scores = await callStreaming(connection(), "eval_run", input, showProgress).finally(showProgress);
      await output(command, scores, renderEvals);
    });
}
