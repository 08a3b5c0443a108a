import { spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { completionsFor } from "@muster/cli/completion";
import { createProgram } from "@muster/cli/program";
import { environment } from "@muster/core/settings";
import { version } from "@muster/schema/version";
import { expect, test } from "vitest";
import { commandsOf, exampleOf, nameOf } from "../scripts/reference/commands.ts";
import { referenceFiles } from "../scripts/reference/files.ts";
import { argumentsIn, commandFor } from "./support/commands.ts";
import { cli, repository } from "./support/processes.ts";

test('the generated files are as "npm run reference" would write them', async () => {
  for (const [path, text] of await referenceFiles()) expect(readFileSync(path, "utf8"), path).toBe(text);
});

test("every variable that the code names is a described setting", () => {
  const sources = globSync("{apps,packages}/*/src/**/*.ts", { cwd: repository, exclude: ["**/*.test.ts"] });
  const named = sources.flatMap(
    (file) => readFileSync(join(repository, file), "utf8").match(/\bMUSTER_[A-Z_]+/g) ?? [],
  );
  const described = Object.entries(environment.shape).flatMap(([name, { description }]) => (description ? name : []));
  expect(new Set(named)).toEqual(new Set(described));
});

test.for(commandsOf(await createProgram()).map((command) => [nameOf(command), exampleOf(command) ?? ""]))(
  "the help of %s has an example of it that parses, also with --json",
  async ([name, example]) => {
    const ran = await commandFor([...argumentsIn(example), "--json"]);
    expect(ran).toEqual({ name: expect.stringMatching(`^${name}( |$)`), json: true });
  },
);

test.for([
  [["cla"], ["claim"]],
  [["runs", "re"], ["retry"]],
  [["list", "--all", "--ur"], ["--urgency"]],
  [["next", "--j"], ["--json"]],
  [
    ["list", "--kind", ""],
    ["ship", "scout"],
  ],
  [["completion", "z"], ["zsh"]],
  [["run", ""], []],
])("%j completes to %j", async ([words, expected]) => {
  expect(completionsFor(await createProgram(), words).map(({ word }) => word)).toEqual(expected);
});

test("--version prints the package's version", async () => {
  expect(await cli(["--version"], {})).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test("the everyday commands start without the packages that are slow to load", () => {
  const tracer = `import { registerHooks } from "node:module";
    registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) });`;
  const traced = ["--import", `data:text/javascript,${encodeURIComponent(tracer)}`, "apps/cli/src/main.ts"];
  // Its group is the last of the quick ones, so all of them load.
  const { stderr } = spawnSync(process.execPath, [...traced, "plan", "--help"], { cwd: repository, encoding: "utf8" });
  const packages = new Set(stderr.match(/(?<=node_modules\/)[^/]+/g));
  expect(packages).toContain("commander");
  expect([...packages].filter((name) => /zod|temporal|string-width|es-toolkit/.test(name))).toEqual([]);
});
