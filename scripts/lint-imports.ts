import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

// Biome finds circles of files. This keeps the rest of the layout that docs/architecture.md describes.

const PURE = [
  "postgres",
  "drizzle-orm",
  "bullmq",
  "ioredis",
  "openai",
  "node:fs",
  "node:net",
  "node:http",
  "node:https",
];
const SQL = ["postgres", "drizzle-orm"];
const PACKAGES = ["schema", "store", "sources", "connectors", "agents", "judge", "core", "library"];

/** For each package and app: which of ours it may import, and which libraries it may not. */
const layout: Record<string, { ours: string[]; without: string[] }> = {
  schema: { ours: [], without: ["postgres"] },
  store: { ours: ["schema"], without: [] },
  sources: { ours: ["schema"], without: SQL },
  connectors: { ours: ["schema", "sources"], without: SQL },
  agents: { ours: ["schema"], without: PURE },
  judge: { ours: ["schema"], without: SQL },
  core: { ours: ["schema", "store", "sources", "connectors", "agents", "judge"], without: SQL },
  library: { ours: ["schema", "sources", "connectors", "agents", "judge"], without: SQL },
  worker: { ours: PACKAGES, without: SQL },
  api: { ours: PACKAGES, without: SQL },
  cli: { ours: [...PACKAGES, "api", "worker"], without: SQL },
  web: { ours: ["schema"], without: SQL },
};

/** Code that serves a member's request imports the first, and so must not reach past their store with the others. */
const CALL = "packages/core/src/runtime/call.ts";
const UNRESTRICTED = [
  "packages/core/src/runtime/system.ts",
  "packages/core/src/runtime/runtime.ts",
  "packages/store/src/database.ts",
  "packages/store/src/connect.ts",
];
/** It makes each call, and binds its store. */
const BINDER = "packages/core/src/operations/perform.ts";

/** A file at the top of its package counts as a folder. */
function placeOf(file: string): { owner: string; folder: string } {
  const [, owner = "", , ...path] = file.split("/");
  return { owner, folder: `${owner}/${path[0]}` };
}

/** A path from the repository's root, or else a library's name. */
function importsOf(file: string): string[] {
  return Array.from(readFileSync(file, "utf8").matchAll(/(?:\bfrom |\bimport[ (])"([^" ]+)"[;)]/g), ([, name = ""]) => {
    const [, owner, path = "index"] = /^@muster\/(\w+)(?:\/(.+))?$/.exec(name) ?? [];
    if (owner) return `${PACKAGES.includes(owner) ? "packages" : "apps"}/${owner}/src/${path}.ts`;
    return name.startsWith(".") ? join(dirname(file), name) : name;
  });
}

const faults: string[] = [];
/** From each folder to those that it imports, each with one import that shows it. */
const folders = new Map<string, Map<string, string>>();

for (const file of globSync("{packages,apps}/*/src/**/*.{ts,tsx}", { exclude: ["**/*.{test,fixture}.ts"] })) {
  const [from, imports] = [placeOf(file), importsOf(file)];
  const { ours = [], without = [] } = layout[from.owner] ?? {};
  for (const target of imports) {
    const to = /^(packages|apps)\//.test(target) ? placeOf(target) : undefined;
    const isAllowed = to ? [from.owner, ...ours].includes(to.owner) : !without.includes(target.split("/")[0] ?? "");
    if (!isAllowed) faults.push(`${file}: ${from.owner} may not import ${target}.`);
    if (UNRESTRICTED.includes(target) && imports.includes(CALL) && file !== BINDER) {
      faults.push(`${file}: it serves a member's request, so it may not import ${target}.`);
    }
    if (to && from.folder !== to.folder && from.owner !== "web") {
      folders.set(from.folder, (folders.get(from.folder) ?? new Map()).set(to.folder, `${file} imports ${target}`));
    }
  }
}

const cleared = new Set<string>();

function findCircles(folder: string, path: { folder: string; shown: string }[]): void {
  const start = path.findIndex((step) => step.folder === folder);
  if (start >= 0)
    faults.push(["Folders import each other:", ...path.slice(start).map(({ shown }) => shown)].join("\n  "));
  if (start >= 0 || cleared.has(folder)) return;
  for (const [next, shown] of folders.get(folder) ?? []) findCircles(next, [...path, { folder, shown }]);
  cleared.add(folder);
}

for (const folder of folders.keys()) findCircles(folder, []);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
