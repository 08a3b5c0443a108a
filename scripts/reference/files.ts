import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Contract } from "@muster/schema/operations/contract";
import { operations } from "@muster/schema/operations/index";
import { sourceTypesFile } from "./source-types.ts";
import { commandTables, routeTable, settingTable } from "./tables.ts";

const MARK = '<!-- The rest is written by "npm run reference". -->';

const root = resolve(import.meta.dirname, "../..");

function page(name: string, tables: string): [string, string] {
  const path = resolve(root, "docs", name);
  const [prose] = readFileSync(path, "utf8").split(MARK);
  return [path, `${prose}${MARK}\n\n${tables}\n`];
}

/** Each generated file, with what it should hold now. */
export async function referenceFiles(): Promise<[path: string, text: string][]> {
  const routes = Object.fromEntries(Object.entries<Contract>(operations).map(([name, { route }]) => [name, route]));
  return [
    sourceTypesFile(),
    page("cli.md", await commandTables()),
    page("api.md", routeTable()),
    page("settings.md", settingTable()),
    [resolve(root, "packages/schema/src/operations/routes.json"), `${JSON.stringify(routes, null, 2)}\n`],
  ];
}
