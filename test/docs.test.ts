import { execFile } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { down } from "@muster/cli/stack/down";
import { expect, onTestFinished, test } from "vitest";
import { argumentsIn, commandFor } from "./support/commands.ts";
import { issue, NOW, OWNER, startMuster } from "./support/muster.ts";
import { sparePort } from "./support/ports.ts";
import { baseEnv, cli, cliEntry, repository, scratchFolder } from "./support/processes.ts";

const examples = join(repository, "examples");
const pages = globSync(["*.md", "docs/*.md"], { cwd: repository });
const textOf = (page: string) => readFileSync(join(repository, page), "utf8");
const scriptsIn = (page: string) => [...textOf(page).matchAll(/^```sh\n(.*?)^```/gms)].map(([, script]) => script);
const linksIn = (page: string) =>
  [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target));

test("the README's walk through Muster works as written", { timeout: 300_000 }, async () => {
  const home = scratchFolder();
  onTestFinished(async () => void (await down(home)));
  const env = {
    ...process.env,
    MUSTER_HOME: home,
    MUSTER_PORT: String(await sparePort()),
    MUSTER_TZ: "UTC",
    MUSTER_NOW: NOW,
  };
  const { stdout } = await promisify(execFile)("sh", ["-ec", scriptsIn("README.md")[1]], { cwd: repository, env });
  expect(stdout).toMatch(/Done: MU-4/);
  expect(stdout).toMatch(/Muster is stopped/);
});

/** The files that the pages' readers are supposed to have. Muster tells formats by content. */
const THEIR_FILES = {
  "inbox.mbox": "mail.json",
  "calendar.ics": "calendar.json",
  "slack-export.zip": "chat.json",
  "issues.json": "issues.json",
  "notes/monday": "meeting-notes.json",
  "runbook.md": "chat.json",
};

/** The pages whose commands need no terminal, no other program and no outside service. */
test.for(["claims", "copilot", "files", "goals", "plan", "privacy", "research", "tasks"])(
  "the commands of docs/%s.md work as written, on the example day",
  async (page) => {
    const [muster, cwd] = [await startMuster(), scratchFolder()];
    for (const [name, example] of Object.entries(THEIR_FILES)) cpSync(join(examples, example), join(cwd, name));
    await cli(["run", examples], muster.env);
    await muster.run([issue(1, { source: "github", id: "shop/cart#77" }), issue(2, { source: "crm" })]);
    await muster.api("member_add", { name: "Mina Roy", kind: "person" });
    // Which task has the number of the pages' example depends on what the judge finds.
    const { id } = await muster.api("task_add", {
      title: "Sort the attic",
      assignee: page === "claims" ? "builder" : OWNER,
    });
    const script = [`muster() { "${process.execPath}" "${cliEntry}" "$@"; }`, ...scriptsIn(`docs/${page}.md`)];
    const running = promisify(execFile)("sh", ["-ec", script.join("\n").replaceAll("MU-7", id)], {
      cwd,
      env: { ...baseEnv, ...muster.env },
    });
    running.child.stdin.on("error", () => {}).end("what is due?");
    expect((await running).stdout).toMatch(/MU-\d/);
  },
);

test("the API page's requests work as written", async () => {
  const muster = await startMuster({ worker: false });
  const requests = [...textOf("docs/api.md").matchAll(/^curl http:\/\/[^/]+(\S+).*?(?: --json '(.*)')?$/gm)];
  expect(requests).not.toEqual([]);
  for (const [line, path, body] of requests) {
    const post = body ? { method: "POST", body, headers: { "content-type": "application/json" } } : {};
    expect((await muster.fetch(path, post)).ok, line).toBe(true);
  }
});

test("every muster command in the docs exists, with its options", async () => {
  const lines = pages
    .flatMap(scriptsIn)
    .flatMap((script) => script.replaceAll("\\\n", " ").split("\n"))
    .filter((line) => /^(?:(?:export )?\w+=(?:\S* |"?\$\()|.*\| )*(?:\.\/)?muster [a-z]/.test(line));
  expect(lines.length).toBeGreaterThan(50);
  for (const line of lines) {
    await expect(commandFor(argumentsIn(line)), line).resolves.toMatchObject({ name: expect.stringMatching(/\w/) });
  }
});

test("every link leads somewhere, and the README leads to every page", () => {
  expect(pages.flatMap(linksIn).filter((target) => !existsSync(join(repository, target)))).toEqual([]);
  expect(linksIn("README.md")).toEqual(expect.arrayContaining(pages.filter((page) => page !== "README.md")));
});
