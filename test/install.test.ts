import { execFile, spawnSync } from "node:child_process";
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { readLocalAccess } from "@muster/cli/stack/access";
import { findPostgres, findRedis } from "@muster/cli/stack/programs";
import { version } from "@muster/schema/version";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { repository } from "./support/processes.ts";

const run = promisify(execFile);
const NOW = "2027-01-04T09:00";
/** The caller, or for root `nobody`. */
const ORDINARY = process.getuid?.() || 65534;

const scratch = mkdtempSync(join(tmpdir(), "muster-install-"));
const project = join(scratch, "a project");
const prefix = join(scratch, "global");
const programs = [process.execPath, findPostgres().path, findRedis().path];
const PATH = [...programs.map(dirname), process.env.PATH].join(delimiter);

const installs = [
  { from: "a git URL", modules: join(project, "node_modules"), bin: join(project, "node_modules/.bin/muster") },
  { from: "npm pack", modules: join(prefix, "lib/node_modules"), bin: join(prefix, "bin/muster") },
];
const users = [
  { name: "root", uid: 0 },
  { name: "an ordinary user", uid: ORDINARY },
];

function npm(cwd: string, ...args: string[]) {
  return run("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"], { cwd });
}

async function installFromPack() {
  await npm(repository, "pack", "--pack-destination", scratch);
  await npm(scratch, "install", "--global", "--prefix", prefix, join(scratch, `muster-triage-${version}.tgz`));
}

/** From the files as they are now, whether or not they are committed. */
async function installFromGit() {
  const origin = join(scratch, "origin");
  const { stdout } = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: repository,
  });
  for (const file of stdout.split("\0").filter((file) => file && existsSync(join(repository, file)))) {
    cpSync(join(repository, file), join(origin, file));
  }
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "--quiet", "--message", "All"]]) {
    await run("git", args, { cwd: origin });
  }
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await npm(project, "install", `git+${pathToFileURL(origin)}`);
}

/** Only root can become another user, and that user may be unable to reach the programs. */
function canBe(uid: number) {
  return programs.every((program) => spawnSync(program, ["--version"], { uid }).status === 0);
}

/** The installed command, with an empty home folder and none of this process's environment. */
function newcomer(bin: string, uid = process.getuid?.() ?? 0) {
  const HOME = mkdtempSync(join(scratch, "home-"));
  chownSync(HOME, uid, -1);
  const home = join(HOME, "muster");
  const env = { PATH, HOME, MUSTER_HOME: home, MUSTER_PORT: "0", MUSTER_NOW: NOW, MUSTER_TZ: "UTC" };
  const muster = async (...args: string[]) =>
    JSON.parse((await run(bin, [...args, "--json"], { cwd: HOME, env, uid })).stdout);
  onTestFinished(async () => void (await muster("down")));
  return { muster, env, home };
}

beforeAll(async () => {
  chmodSync(scratch, 0o755);
  await Promise.all([installFromPack(), installFromGit()]);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe.for(installs)("installed from $from", ({ modules, bin }) => {
  test.for(users)("it previews, starts, triages, plans and stops as $name", async ({ uid }, { skip }) => {
    skip(!canBe(uid));
    const { muster } = newcomer(bin, uid);
    const examples = join(modules, "muster-triage/examples");

    const { tasks } = await muster("preview", examples);
    expect(tasks[0]).toMatchObject({ live: true });
    const { url } = await muster("up");
    expect(await muster("run", examples)).toMatchObject({ status: "completed", counts: { created: tasks.length } });
    expect((await muster("plan")).slots).toContainEqual(expect.objectContaining({ task_id: tasks[0].id }));

    const script = /src="(\/assets\/[^"]+)"/.exec(await (await fetch(url)).text())?.[1];
    expect((await fetch(url + script)).headers.get("content-type")).toContain("javascript");
    expect((await muster("down")).stopped).toContain("supervisor");
  });
});

describe("the package", () => {
  const { bin, modules } = installs[0];

  test("runs the examples in docs/library.md, and they fit its types", async () => {
    const page = readFileSync(join(modules, "muster-triage/docs/library.md"), "utf8");
    const examples = [...page.matchAll(/```ts\n(.*?)```\s+```text\n(.*?)```/gs)];
    expect(examples).toHaveLength(2);
    const { muster, env, home } = newcomer(bin);
    await muster("up");
    const access = { MUSTER_URL: readLocalAccess(home)?.url, MUSTER_TOKEN: readLocalAccess(home)?.token };

    for (const [index, [, code, printed]] of examples.entries()) {
      writeFileSync(join(project, `example-${index}.ts`), code);
      const { stdout } = await run("node", [`example-${index}.ts`], { cwd: project, env: { ...env, ...access } });
      expect(stdout).toBe(printed);
    }
    writeFileSync(join(project, "wrong.ts"), MISUSES);
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", types: ["node"] };
    const typeRoots = [join(repository, "node_modules/@types")];
    writeFileSync(
      join(project, "tsconfig.json"),
      JSON.stringify({ compilerOptions: { ...compilerOptions, typeRoots } }),
    );
    expect(spawnSync("tsc", { cwd: project, encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
  });

  test("says so when Node is too old", async () => {
    const oldNode = "data:text/javascript,Object.defineProperty(process.versions,'node',{value:'22.1.0'})";
    await expect(run("node", ["--import", oldNode, bin, "next"])).rejects.toMatchObject({
      stderr: expect.stringMatching(/^Muster needs Node 24 or later/),
    });
  });

  test("gives the line to run when a server is missing", async ({ skip }) => {
    // On macOS Redis is also found off the PATH, and root needs the PATH for setpriv.
    skip(process.platform !== "linux" || !canBe(ORDINARY));
    const { env } = newcomer(bin, ORDINARY);
    await expect(
      run(process.execPath, [bin, "up"], { env: { ...env, PATH: "" }, uid: ORDINARY }),
    ).rejects.toMatchObject({
      stderr: expect.stringContaining("sudo apt-get install"),
    });
  });
});

/** Types that had decayed to `any` would let these through. */
const MISUSES = `
import { createClient } from "muster-triage/client";
import { triage } from "muster-triage/triage";
// @ts-expect-error
(await createClient({ url: "" })("task_show", { id: "MU-1" })).title satisfies number;
// @ts-expect-error
(await triage({})).tasks[0].title satisfies number;
`;
