import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline/promises";
import { buffer } from "node:stream/consumers";
import { type ApprovalSummary, approvalStatuses, MusterError, messageOf } from "@muster/schema";
import type { Command } from "commander";
import { inMyZone, myZone } from "../answers.ts";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { choice, LIMIT } from "../options.ts";
import { renderApproval, renderApprovals, renderOutcome } from "../print/approvals.ts";
import { output } from "../print/output.ts";

const PAYLOAD = ["--payload <json>", "the payload as JSON, or @FILE, or @- for standard input"] as const;

async function readPayload(given: string): Promise<unknown> {
  const path = given.startsWith("@") ? given.slice(1) : undefined;
  try {
    const bytes = path && (path === "-" ? await buffer(process.stdin) : await readFile(path));
    return JSON.parse(bytes ? new TextDecoder().decode(bytes) : given);
  } catch (error) {
    throw new MusterError("invalid", `--payload takes JSON or @FILE. ${messageOf(error)}`);
  }
}

/** An agent's shell has the owner's token at hand, but no terminal. */
async function decide(verb: "approve" | "reject", id: string, note?: string): Promise<ApprovalSummary> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new MusterError("forbidden", "Only a person decides a request: on a terminal, or on Muster's page.");
  }
  const approval = await api("approval_show", { id });
  if (approval.status === "pending") {
    console.error(`${renderApproval(approval, await myZone())}\n`);
    using terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await terminal.question(`Type "yes" to ${verb} ${approval.id}: `).catch(() => "");
    if (!/^y(?:es)?$/i.test(answer.trim())) throw new MusterError("conflict", `${approval.id} is left pending.`);
  }
  return api(`approval_${verb}`, { id, note });
}

export function addApprovalCommands(program: Command): void {
  const approval = define(
    program,
    "approval",
    "ask a person before acting, and decide such requests",
    "muster approval list",
  );

  define(approval, "list", "list requests, newest first", "muster approval list --status pending")
    .addOption(choice("status", "only those in this state", approvalStatuses))
    .option("--task <id>", "only those on this task")
    .option(...LIMIT, 100)
    .action(async ({ limit, ...filters }, command) => {
      const page = await readPages((paging) => api("approval_list", { ...paging, ...filters }), limit);
      await output(command, page, ({ items }) => renderApprovals(items));
    });

  define(approval, "show <id>", "show a request with its payload", "muster approval show AP-1").action(
    async (id, _, command) => output(command, await api("approval_show", { id }), inMyZone(renderApproval)),
  );

  define(
    approval,
    "request <title...>",
    "ask a person to approve one exact action",
    `muster approval request Deploy the cart --kind deploy --payload '{"commit": "9f2c"}'`,
  )
    .requiredOption("--kind <kind>", "such as deploy or email")
    .requiredOption(...PAYLOAD)
    .option("--task <id>", "the task that it is for")
    .option("--expires <time>", "a date or time after which it is void")
    .action(async (words: string[], { kind, payload, task, expires }, command) => {
      const request = { title: words.join(" "), kind, task, expires_at: expires, payload: await readPayload(payload) };
      await output(command, await api("approval_request", request), renderOutcome);
    });

  for (const verb of ["approve", "reject"] as const) {
    define(approval, `${verb} <id>`, `${verb} a request; needs a terminal`, `muster approval ${verb} AP-1`)
      .option("--note <text>", "for the one who asked")
      .action(async (id, { note }, command) => output(command, await decide(verb, id, note), renderOutcome));
  }

  define(
    approval,
    "consume <id>",
    "use up an approval; fails unless you may go ahead",
    "muster approval consume AP-1 --payload @deploy.json && ./deploy",
  )
    .requiredOption(...PAYLOAD)
    .action(async (id, { payload }, command) =>
      output(command, await api("approval_consume", { id, payload: await readPayload(payload) }), renderOutcome),
    );

  define(approval, "withdraw <id>", "withdraw a pending or unused request", "muster approval withdraw AP-1").action(
    async (id, _, command) => output(command, await api("approval_withdraw", { id }), renderOutcome),
  );
}
