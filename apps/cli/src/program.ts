import { version } from "@muster/schema/version";
import { Command } from "commander";

/** In the order of the help, and of loading. Up to the plans they import no zod, which would double their start-up. */
const groups: [heading: string, load: () => Promise<(program: Command) => void>][] = [
  ["Queue", async () => (await import("./commands/queue.ts")).addQueueCommands],
  ["Claims", async () => (await import("./commands/claims.ts")).addClaimCommands],
  ["Tasks", async () => (await import("./commands/tasks.ts")).addTaskCommands],
  ["Links", async () => (await import("./commands/links.ts")).addLinkCommands],
  ["Triage", async () => (await import("./commands/triage.ts")).addTriageCommands],
  ["Triage", async () => (await import("./commands/runs.ts")).addRunCommands],
  ["Signals", async () => (await import("./commands/signals.ts")).addSignalCommands],
  ["Plans", async () => (await import("./commands/plans.ts")).addPlanCommands],
  ["Servers", async () => (await import("./commands/stack.ts")).addStackCommands],
  ["Agents", async () => (await import("./commands/agents.ts")).addAgentCommands],
  ["Approvals", async () => (await import("./commands/approvals.ts")).addApprovalCommands],
  ["Goals", async () => (await import("./commands/goals.ts")).addGoalCommands],
  ["Copilot and research", async () => (await import("./commands/research.ts")).addResearchCommands],
  ["Sources", async () => (await import("./commands/sources.ts")).addSourceCommands],
  ["Models", async () => (await import("./commands/models.ts")).addModelCommands],
  ["Team", async () => (await import("./commands/members.ts")).addMemberCommands],
  ["Team", async () => (await import("./commands/tokens.ts")).addTokenCommands],
  ["Team", async () => (await import("./commands/settings.ts")).addSettingsCommand],
  ["Journal and backups", async () => (await import("./commands/events.ts")).addEventCommands],
  ["Journal and backups", async () => (await import("./commands/webhooks.ts")).addWebhookCommands],
  ["Journal and backups", async () => (await import("./commands/export.ts")).addExportCommands],
  ["Shell", async () => (await import("./commands/completion.ts")).addCompletionCommand],
];

/** Loads groups of commands until it has the one that is wanted, or else all. */
export async function createProgram(wanted?: string): Promise<Command> {
  const program = new Command("muster")
    .description("Issues, alerts, mail, chat and calendars in; one ranked queue and a day plan out.")
    .version(version)
    .option("--json", "print one JSON value and nothing else")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", '\nNew here? Try "muster demo". Then "muster up", "muster run FILE…" and "muster plan".')
    .exitOverride();
  for (const [heading, load] of groups) {
    (await load())(program.commandsGroup(`${heading}:`));
    if (program.commands.some((command) => wanted && [command.name(), ...command.aliases()].includes(wanted))) break;
  }
  return program;
}
