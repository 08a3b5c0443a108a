import type { Member, WorkingHours } from "@muster/schema";
import type { Command } from "commander";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { collect } from "../options.ts";
import { output } from "../print/output.ts";
import { table } from "../print/table.ts";
import { oneLine } from "../print/text.ts";
import { DAYS, HOURS, hoursFrom, teamHours } from "./working-hours.ts";

function renderSaved({ name, aliases }: Member): string {
  return oneLine(`Saved ${name}${aliases.length ? `, also known as ${aliases.join(", ")}` : ""}.`);
}

export function addMemberCommands(program: Command): void {
  const member = define(program, "member", "add and list people and agents", "muster member list");

  define(
    member,
    "add <name>",
    'add a person and print their sign-in link, or change a member or "me"',
    "muster member add ravi --alias ravi@example.com",
  )
    .option("--alias <alias>", "a mail address, login or chat id; repeat it for each", collect)
    .option("--agent", "add an agent, not a person")
    .option("--manager <name>", "who gets their escalations")
    .option("--zone <zone>", "their time zone")
    .option(...HOURS)
    .option(...DAYS)
    .option("--skill <skill>", "their skills; repeat it for each", collect)
    .option("--tool <tool>", "their tools; repeat it for each", collect)
    .option("--mcp-server <name>", "their MCP servers; repeat it for each", collect)
    .action(async (name, options, command) => {
      const own = async (): Promise<WorkingHours> =>
        (await api("member_list", { q: name })).items.find((known) => known.name === name)?.hours ?? teamHours();
      const added = await api("member_add", {
        name,
        aliases: options.alias,
        kind: options.agent && "agent",
        manager: options.manager,
        zone: options.zone,
        skills: options.skill,
        tools: options.tool,
        mcp_servers: options.mcpServer,
        hours: await hoursFrom(options, own),
      });
      await output(command, added, ({ sign_in_url }) =>
        sign_in_url
          ? `Added ${oneLine(added.name)}. This link signs them in once:\n${sign_in_url}`
          : renderSaved(added),
      );
    });

  define(
    member,
    "merge <name>",
    "make one member of a person who is listed twice",
    'muster member merge "Mina Roy" --into me',
  )
    .requiredOption("--into <name>", 'the member who stays, or "me"')
    .action(async (name, { into }, command) => output(command, await api("member_merge", { name, into }), renderSaved));

  define(member, "list [query]", "list members with their load", "muster member list browser").action(
    async (q, _, command) =>
      output(
        command,
        await api("member_list", { q }),
        ({ items }) =>
          table(items, [
            { heading: "NAME", cell: ({ name }) => name, style: () => "cyan" },
            { heading: "KIND", cell: ({ kind }) => kind },
            { heading: "OPEN", cell: ({ load }) => load.open },
            { heading: "URGENT", cell: ({ load }) => load.urgent },
            { heading: "HELD", cell: ({ load }) => load.held },
            {
              heading: "ALSO",
              cell: ({ aliases, skills, tools }) => [aliases, skills, tools].flat().join(", "),
              fills: true,
            },
          ]) || "No member matches.",
      ),
  );
}
