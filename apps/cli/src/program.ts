import { version } from "@muster/schema/version";
import { Command } from "commander";
import { addAgentCommands } from "./commands/agents.ts";
import { addApprovalCommands } from "./commands/approvals.ts";
import { addClaimCommands } from "./commands/claims.ts";
import { addEventCommands } from "./commands/events.ts";
import { addExportCommands } from "./commands/export.ts";
import { addGoalCommands } from "./commands/goals.ts";
import { addLinkCommands } from "./commands/links.ts";
import { addMemberCommands } from "./commands/members.ts";
import { addModelCommands } from "./commands/models.ts";
import { addPlanCommands } from "./commands/plans.ts";
import { addQueueCommands } from "./commands/queue.ts";
import { addResearchCommands } from "./commands/research.ts";
import { addRunCommands } from "./commands/runs.ts";
import { addSignalCommands } from "./commands/signals.ts";
import { addSourceCommands } from "./commands/sources.ts";
import { addStackCommands } from "./commands/stack.ts";
import { addTaskCommands } from "./commands/tasks.ts";
import { addWebhookCommands } from "./commands/webhooks.ts";

const groups: Record<string, (program: Command) => void> = {
  "Triage:": addRunCommands,
  "Queue:": addQueueCommands,
  "Tasks:": addTaskCommands,
  "Links:": addLinkCommands,
  "Claims:": addClaimCommands,
  "Signals:": addSignalCommands,
  "Plans:": addPlanCommands,
  "Copilot and research:": addResearchCommands,
  "Goals:": addGoalCommands,
  "Agents:": addAgentCommands,
  "Approvals:": addApprovalCommands,
  "Sources:": addSourceCommands,
  "Models:": addModelCommands,
  "Team:": addMemberCommands,
  "Journal and backups:": (program) => {
    for (const add of [addEventCommands, addWebhookCommands, addExportCommands]) add(program);
  },
  "Servers:": addStackCommands,
};

export function createProgram(): Command {
  const program = new Command("muster")
    .description("Issues, alerts, mail, chat and calendars in; one ranked queue and a day plan out.")
    .version(version)
    .option("--json", "print one JSON value and nothing else")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  for (const [heading, add] of Object.entries(groups)) add(program.commandsGroup(heading));
  return program;
}
