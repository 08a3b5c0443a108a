import { MusterError, scopes, type WorkingHours } from "@muster/schema";
import { type Command, Option } from "commander";
import { api } from "../api.ts";
import { collect, define, wholeNumber } from "../define.ts";
import { output, wantsJson } from "../print/output.ts";
import { table } from "../print/table.ts";
import { inert, oneLine } from "../print/text.ts";

const HOURS = ["--hours <span>", "working hours, such as 08:30-16:30"] as const;
const DAYS = ["--days <list>", "working days, such as 1,2,3,4 (1 is Monday)"] as const;

/** What is not given stays as in `base`. */
async function hoursFrom(
  { hours, days }: { hours?: string; days?: string },
  base: () => Promise<WorkingHours>,
): Promise<WorkingHours | undefined> {
  if (!hours && !days) return undefined;
  const before = await base();
  const [start, end] = hours?.split("-").map((time) => time.trim().padStart(5, "0")) ?? [before.start, before.end];
  if (!start || !end) throw new MusterError("invalid", `"${hours}" is not a span such as 08:30-16:30.`);
  return { start, end, days: days?.split(",").map(Number) ?? before.days };
}

const teamHours = async (): Promise<WorkingHours> => (await api("settings_show", {})).hours;

export function addMemberCommands(program: Command): void {
  addMembers(define(program, "member", "add and list people and agents", "muster member list"));
  addTokens(define(program, "token", "make, list and revoke tokens", "muster token list"));

  define(program, "open", "open the page in a browser, signed in as you", "muster open").action(async (_, command) => {
    const link = await api("sign_in_create", {});
    await output(command, link, ({ url }) => `This link signs a browser in, once:\n${url}`);
    if (process.stdout.isTTY && !wantsJson(command)) await (await import("../browser.ts")).openInBrowser(link.url);
  });

  define(
    program,
    "settings",
    "show or change the team's settings",
    'muster settings --key-customer "Initech" --weight deadline=0.2',
  )
    .option("--zone <zone>", "the team's time zone")
    .option(...HOURS)
    .option(...DAYS)
    .option("--key-customer <name>", "the key customers; repeat it for each", collect)
    .option("--weight <factor=weight>", "the weights that differ from the default; repeat it for each", collect)
    .option("--triage-owner <name>", "who gets live incidents that nobody owns")
    .action(async (options, command) => {
      const pairs: string[][] | undefined = options.weight?.map((pair: string) => pair.split("="));
      const edit = {
        ...{ zone: options.zone, key_customers: options.keyCustomer, triage_owner: options.triageOwner },
        hours: await hoursFrom(options, teamHours),
        weights: pairs && Object.fromEntries(pairs.map(([factor, weight]) => [factor, Number(weight)])),
      };
      const settings = await (Object.values(edit).some(Boolean)
        ? api("settings_edit", edit)
        : api("settings_show", {}));
      await output(command, settings, () =>
        Object.entries(settings)
          .map(([name, value]) => inert(`${name}: ${JSON.stringify(value)}`))
          .join("\n"),
      );
    });
}

function addMembers(member: Command): void {
  define(
    member,
    "add <name>",
    "add a person and print their sign-in link, or change a member",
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
        ...{
          name,
          aliases: options.alias,
          kind: options.agent && "agent",
          manager: options.manager,
          zone: options.zone,
        },
        ...{ skills: options.skill, tools: options.tool, mcp_servers: options.mcpServer },
        hours: await hoursFrom(options, own),
      });
      await output(command, added, ({ sign_in_url }) =>
        sign_in_url
          ? `Added ${oneLine(added.name)}. This link signs them in once:\n${sign_in_url}`
          : `Saved ${oneLine(added.name)}.`,
      );
    });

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

function addTokens(token: Command): void {
  define(
    token,
    "create <name>",
    "print a new token; an unknown name becomes an agent",
    "muster token create ci --scope capture",
  )
    .addOption(new Option("--scope <scope>", "what it may do").choices(scopes).makeOptionMandatory())
    .option("--member <name>", "whose token it is (default: its name)")
    .action(async (name, { scope, member }, command) =>
      output(command, await api("token_create", { name, scope, member }), (made) => made.token),
    );

  define(token, "list", "list tokens", "muster token list").action(async (_, command) =>
    output(command, await api("token_list", {}), ({ items }) =>
      table(items, [
        { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
        { heading: "NAME", cell: ({ name }) => name, fills: true },
        { heading: "MEMBER", cell: ({ member }) => member },
        { heading: "SCOPE", cell: ({ scope, revoked_at }) => (revoked_at ? "revoked" : scope) },
      ]),
    ),
  );

  define(token, "revoke", "revoke a token", "muster token revoke 3")
    .argument("<id>", 'its number in "muster token list"', wholeNumber)
    .action(async (id, _, command) =>
      output(command, await api("token_revoke", { id }), ({ name }) => `Revoked ${oneLine(name)}.`),
    );
}
