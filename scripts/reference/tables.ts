import { otherRoutes } from "@muster/api/openapi-routes";
import { createProgram } from "@muster/cli/program";
import { environment } from "@muster/core/settings";
import type { Contract } from "@muster/schema/operations/contract";
import { operations } from "@muster/schema/operations/index";
import type { Command } from "commander";
import { groupBy, sortBy } from "es-toolkit";
import { commandsOf, nameOf } from "./commands.ts";

function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell && `${cell.replaceAll("|", "\\|")} `).join("| ")}|`;
  return [line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n");
}

function code(text: unknown): string {
  return text === undefined ? "" : `\`${text}\``;
}

function groupOf(command: Command): string {
  return command.parent?.parent ? groupOf(command.parent) : command.helpGroup().replace(/:$/, "");
}

function commandRow(command: Command): string[] {
  const usage = command.usage().replace(/\[(options|command)\] ?/g, "");
  const options = command.options.filter(({ hidden }) => !hidden).map(({ long }) => code(long));
  return [code(`${nameOf(command)} ${usage}`.trim()), command.description(), options.join(" ")];
}

export async function commandTables(): Promise<string> {
  return Object.entries(groupBy(commandsOf(await createProgram()), groupOf))
    .map(([group, commands]) => `### ${group}\n\n${table(["Command", "Does", "Options"], commands.map(commandRow))}`)
    .join("\n\n");
}

export function routeTable(): string {
  const own = Object.entries<Contract>(operations).map(([name, contract]) => ({ name, ...contract }));
  const others = Object.entries(otherRoutes).map(([route, described]) => {
    const { summary, description = "", security } = described as Record<string, string | undefined>;
    const scope = /^Needs the scope `(\w+)`/.exec(description)?.[1] ?? (security ? "no token" : "any");
    return { route, name: undefined, scope, summary: summary ?? "" };
  });
  const routes = sortBy([...own, ...others], [({ route }) => route.split(" ")[1]]);
  return table(
    ["Route", "Operation", "Scope", "Does"],
    routes.map(({ route, name, scope, summary }) => [code(route), code(name), scope, summary]),
  );
}

export function settingTable(): string {
  return table(
    ["Variable", "Default", "Meaning"],
    Object.entries(environment.shape).map(([name, shape]) => [
      code(name),
      code(shape.parse(undefined)),
      shape.description ?? "",
    ]),
  );
}
