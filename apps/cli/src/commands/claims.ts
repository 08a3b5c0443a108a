import type { Output } from "@muster/schema/operations/index";
import { NOTHING_TO_CLAIM } from "@muster/schema/words";
import type { Command } from "commander";
import { confirm, myZone } from "../answers.ts";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { CLAIM_TOKEN } from "../options.ts";
import { output } from "../print/output.ts";
import { paragraph } from "../print/table.ts";
import { renderHeadline } from "../print/tasks.ts";
import { dateAndTime, oneLine } from "../print/text.ts";

async function renderClaim(task: Output<"task_claim_next">): Promise<string> {
  if (!task) return paragraph(NOTHING_TO_CLAIM, 0);
  const headline = `Claimed: ${renderHeadline(task)}`;
  if (!task.lease_until) return headline;
  return `${headline}\nYours until ${dateAndTime(task.lease_until, await myZone())}; any call on it renews that.\nClaim token: ${task.claim_token}`;
}

export function addClaimCommands(program: Command): void {
  define(program, "claim [id]", "claim a task, or with no id the best ready one", "muster claim MU-7")
    .alias("claim-next")
    .action(async (id, _, command) =>
      output(command, await (id ? api("task_claim", { id }) : api("task_claim_next", {})), renderClaim),
    );

  define(program, "release <id>", "give up a claim", "muster release MU-7")
    .option("--note <text>", "a comment for whoever takes it next")
    .option(...CLAIM_TOKEN)
    .action((id, { note, claimToken }, command) =>
      confirm(command, api("task_release", { id, note, claim_token: claimToken }), "Released"),
    );

  define(program, "fail <id>", "report a failed attempt", 'muster fail MU-7 --reason "The tests time out"')
    .option("--reason <text>", "what went wrong")
    .option("--outage", "a provider was down, so this does not count")
    .option(...CLAIM_TOKEN)
    .action((id, { reason, outage, claimToken }, command) =>
      confirm(command, api("task_fail", { id, reason, outage, claim_token: claimToken }), ({ failures, assignee }) =>
        failures || outage ? "Parked" : `Escalated to ${oneLine(assignee ?? "")}`,
      ),
    );
}
