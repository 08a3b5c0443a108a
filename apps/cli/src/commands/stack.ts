import { homeFolder } from "@muster/core/home";
import type { Settings } from "@muster/core/settings";
import { MusterError } from "@muster/schema/errors";
import type { Command } from "commander";
import { define } from "../define.ts";
import { output, showProgress } from "../print/output.ts";
import { paragraph, table } from "../print/table.ts";
import { paint } from "../print/text.ts";
import type { StackStatus } from "../stack/status.ts";

async function settings(): Promise<Settings> {
  return (await import("@muster/core/settings")).readSettings();
}

function renderStatus({ state, url, home, processes }: StackStatus): string {
  if (state === "stopped") return 'Muster is stopped. Start it with "muster up".';
  const parts = table(processes, [
    { heading: "PART", cell: ({ name }) => name },
    { heading: "PROCESS", cell: ({ pid }) => pid ?? "stopped", style: ({ pid }) => (pid ? undefined : "red") },
    { heading: "LOG", cell: ({ log }) => log, fills: true },
  ]);
  return `Muster is ${state} at ${url}, with its data in ${home}\n${parts}`;
}

async function checkWorker(command: Command): Promise<void> {
  const [{ redisUrl }, { consumerIsWaiting }] = await Promise.all([settings(), import("../stack/probes.ts")]);
  if (!redisUrl) throw new MusterError("invalid", 'Set MUSTER_REDIS_URL. On one machine, see "muster status".');
  if (!(await consumerIsWaiting(redisUrl))) {
    throw new MusterError("unavailable", "No worker on this host is asking Redis for jobs. See its log.");
  }
  await output(command, { ok: true }, () => "A worker on this host is asking for jobs.");
}

export function addStackCommands(program: Command): void {
  define(program, "up", "start Muster on this machine, in the background", "muster up").action(async (_, command) => {
    const { up } = await import("../stack/up.ts");
    showProgress("Starting Postgres, Redis, the API and a worker…");
    const stack = await up(await settings()).finally(showProgress);
    await output(command, stack, ({ url, started }) => `Muster is ${started ? "" : "already "}running at ${url}`);
  });

  define(program, "down", "stop it; the data stays", "muster down").action(async (_, command) => {
    const { down } = await import("../stack/down.ts");
    await output(command, await down(homeFolder()), ({ stopped }) =>
      stopped.length ? "Muster is stopped." : "Muster was not running.",
    );
  });

  define(program, "status", "say what is running", "muster status").action(async (_, command) => {
    const stack = await (await import("../stack/status.ts")).status(homeFolder());
    if (stack.state !== "running") process.exitCode = 1;
    await output(command, stack, renderStatus);
  });

  define(program, "doctor", "check this machine and the settings", "muster doctor").action(async (_, command) => {
    const report = await (await import("../stack/doctor.ts")).doctor(await settings());
    if (!report.ok) process.exitCode = 1;
    await output(command, report, ({ findings }) =>
      findings
        .map(
          ({ name, ok, detail }) =>
            `${ok ? paint("green", "✓") : paint("red", "✗")} ${paragraph(`${name}: ${detail}`).trimStart()}`,
        )
        .join("\n"),
    );
  });

  define(
    program,
    "init",
    "migrate a team's database, and print the first admin token",
    "MUSTER_DATABASE_URL=postgres://… muster init",
  )
    .option("--owner <name>", "the first member's name")
    .option("--new-token", "print a new admin token even if there is one")
    .action(async (options, command) => {
      const [{ databaseUrl, zone, owner }, { initStore }] = await Promise.all([
        settings(),
        import("@muster/core/members/init"),
      ]);
      if (!databaseUrl)
        throw new MusterError("invalid", 'Set MUSTER_DATABASE_URL. On one machine, "muster up" needs no init.');
      const { token = null }: { token?: string | null } = await initStore({
        databaseUrl,
        zone,
        owner: options.owner ?? owner,
        firstTokenOnly: !options.newToken,
      });
      await output(
        command,
        { token },
        () => token ?? "The store is up to date. If its admin token is lost, pass --new-token.",
      );
    });

  define(program, "api", "serve the API in the foreground", "MUSTER_HOST=0.0.0.0 muster api").action(async () => {
    const [{ serve }, { startApi }] = await Promise.all([import("../serve.ts"), import("@muster/api")]);
    await serve(startApi);
  });

  define(program, "worker", "run the agents in the foreground", "muster worker")
    .option("--check", "start none, but fail unless a worker on this host is asking Redis for jobs")
    .action(async ({ check }, command) => {
      if (check) return checkWorker(command);
      const [{ serve }, { startWorker }] = await Promise.all([import("../serve.ts"), import("@muster/worker")]);
      await serve(startWorker);
    });
}
