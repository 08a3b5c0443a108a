import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pollers, senders } from "@muster/connectors";
import type { SourceType } from "@muster/schema/source-types";
import { mapValues, pick, union } from "es-toolkit";

const MARK = '// The rest is written by "npm run reference", from packages/connectors.';

/** The contracts, the CLI and the page get the connectors' source types as plain data, and so load no connector. */
export function sourceTypesFile(): [path: string, text: string] {
  const path = resolve(import.meta.dirname, "../../packages/schema/src/source-types.ts");
  const [head, before = ""] = readFileSync(path, "utf8").split(MARK);
  // A type keeps its place in the help and the form, and a new one goes last.
  const listed = before.match(/[\w-]+(?=": \{"?title)/g) ?? [];
  const table = (name: string, types: Record<string, SourceType>): string => {
    const rows = union(listed, Object.keys(types)).flatMap((type) =>
      types[type] ? `  "${type}": ${JSON.stringify(describe(types[type]))},\n` : [],
    );
    return `// biome-ignore format: a type to a line\nconst ${name} = {\n${rows.join("")}};`;
  };
  const all = "export const sourceTypes: Record<SourceTypeName, SourceType> = { ...webhookTypes, ...pollerTypes };\n";
  return [path, [head + MARK, table("webhookTypes", senders), table("pollerTypes", pollers), all].join("\n\n")];
}

function describe({ title, every, asks, settings, setup }: SourceType): SourceType {
  const shown =
    settings && mapValues(settings, (setting) => pick(setting, ["about", "example", "default", "optional"]));
  return { title, every, asks, settings: shown, setup };
}
