import { homeFolder } from "@muster/core/home";
import { scopes } from "@muster/schema";
import type { Command } from "commander";
import { api, connection } from "../api.ts";
import { define } from "../define.ts";
import { choice, wholeNumber } from "../options.ts";
import { output, wantsJson } from "../print/output.ts";
import { table } from "../print/table.ts";
import { oneLine } from "../print/text.ts";
import { readLocalAccess, saveLocalAccess } from "../stack/access.ts";

/** The token that `muster up` keeps gets a successor before it is revoked, or no command here would work afterwards. */
async function replaceIfLocal(id: number): Promise<boolean> {
  const home = homeFolder();
  const local = readLocalAccess(home);
  if (!local || local.token !== connection().token) return false;
  const { name: member, token_id } = await api("member_me", {});
  if (token_id !== id) return false;
  const { token } = await api("token_create", { name: "owner", scope: "admin", member });
  saveLocalAccess(home, { ...local, token });
  return true;
}

export function addTokenCommands(program: Command): void {
  const token = define(program, "token", "make, list and revoke tokens", "muster token list");

  define(
    token,
    "create <name>",
    "print a new token; an unknown name becomes an agent",
    "muster token create ci --scope capture",
  )
    .addOption(choice("scope", "what it may do", scopes).makeOptionMandatory())
    .option("--member <name>", "whose token it is (default: its name)")
    .action(async (name, { scope, member }, command) =>
      output(command, await api("token_create", { name, scope, member }), (made) => made.token),
    );

  define(token, "list", "list tokens", "muster token list")
    .option("--links", "list the unused sign-in links instead")
    .action(async ({ links }, command) =>
      output(command, await api("token_list", { links }), ({ items }) =>
        table(items, [
          { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
          { heading: "NAME", cell: ({ name }) => name, fills: true },
          { heading: "MEMBER", cell: ({ member }) => member },
          { heading: "SCOPE", cell: ({ scope, revoked_at }) => (revoked_at ? "revoked" : scope) },
        ]),
      ),
    );

  define(token, "revoke", "revoke a token or a link", "muster token revoke 3")
    .argument("<id>", 'its number in "muster token list"', wholeNumber)
    .action(async (id, _, command) => {
      const replaced = (await replaceIfLocal(id)) ? " This machine's commands have a new token." : "";
      await output(command, await api("token_revoke", { id }), ({ name }) => `Revoked ${oneLine(name)}.${replaced}`);
    });

  define(program, "open", "open the page in a browser, signed in as you", "muster open").action(async (_, command) => {
    const link = await api("sign_in_create", {});
    await output(command, link, ({ url }) => `This link signs a browser in, once:\n${url}`);
    if (process.stdout.isTTY && !wantsJson(command)) await (await import("../browser.ts")).openInBrowser(link.url);
  });
}
