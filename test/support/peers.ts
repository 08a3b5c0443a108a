import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { connect } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { postgresAccount } from "@muster/cli/stack/account";
import type { Command } from "@muster/cli/stack/daemons";
import { expect, onTestFinished, type TestContext } from "vitest";
import { eventually } from "./muster.ts";
import { sparePort } from "./ports.ts";
import { repository } from "./processes.ts";

/** Where `scripts/setup.sh peers` unpacks Debian's packages. */
const usr = join(repository, ".tools/peers/usr");

function requirePeer(context: TestContext, isThere: boolean, name: string) {
  const lack = `${name} is missing. "npm test" fetches it on Debian and Ubuntu.`;
  if (!isThere && process.env.CI) throw new Error(lack);
  context.skip(!isThere, lack);
}

/** Starts a server on a free port of loopback, with a folder of its own, until the test ends. */
async function startPeer(commandFor: (folder: string, port: number) => Command, env = {}) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "muster-peer-")), await sparePort()];
  const [program, ...args] = commandFor(folder, port);
  const child = spawn(program, args, {
    cwd: dirname(usr),
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(log);
    child.kill();
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await eventually(async () => {
    expect(child.exitCode, log).toBeNull();
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
  }, 20_000);
  return port;
}

export async function startAlertmanager(context: TestContext, configuration: object) {
  const program = join(usr, "bin/prometheus-alertmanager");
  requirePeer(context, existsSync(program), "Alertmanager");
  const port = await startPeer((folder, free) => {
    writeFileSync(join(folder, "alertmanager.yml"), JSON.stringify(configuration));
    const own = [`--config.file=${folder}/alertmanager.yml`, `--storage.path=${folder}`];
    return [program, ...own, `--web.listen-address=127.0.0.1:${free}`, "--cluster.listen-address="];
  });
  return `http://127.0.0.1:${port}`;
}

/** Any user may log in with this password. */
export function startDovecot(context: TestContext, password: string) {
  const program = join(usr, "sbin/dovecot");
  const libraries = existsSync(program) ? readdirSync(join(usr, "lib")) : [];
  const folders = [...libraries, "dovecot/modules/old-stats"].map((name) => join(usr, "lib", name));
  const env = { LD_LIBRARY_PATH: folders.join(":") };
  const version = String(spawnSync(program, ["--version"], { env }).stdout);
  requirePeer(context, version.startsWith("2.3."), "Dovecot 2.3");
  // Like Postgres, it reads no mail as root.
  const { owner, command } = postgresAccount();
  return startPeer((folder, port) => {
    const file = join(folder, "dovecot.conf");
    writeFileSync(file, dovecotConfiguration({ folder, port, password, user: owner ? "nobody" : userInfo().username }));
    // Its processes work in these folders, and find their modules from there.
    const workplaces = ["run", "run/login"].map((name) => join(folder, name));
    for (const workplace of workplaces) {
      mkdirSync(workplace);
      symlinkSync(usr, join(workplace, "usr"));
    }
    if (owner) for (const path of [folder, ...workplaces]) chownSync(path, owner, owner);
    return command([program, "-F", "-c", file]);
  }, env);
}

function dovecotConfiguration({ folder, port, password, user }: Record<string, string | number>) {
  const group = String(spawnSync("id", ["-gn", String(user)]).stdout).trim();
  return `
    base_dir = ${folder}/run
    state_dir = ${folder}/state
    mail_location = maildir:${folder}/mail
    libexec_dir = ${folder}/run/usr/lib/dovecot
    mail_plugin_dir = ${folder}/run/usr/lib/dovecot/modules
    import_environment = LD_LIBRARY_PATH
    log_path = /dev/stderr
    protocols = imap
    listen = 127.0.0.1
    ssl = no
    auth_failure_delay = 0
    first_valid_uid = 1
    default_internal_user = ${user}
    default_internal_group = ${group}
    default_login_user = ${user}
    passdb {
      driver = static
      args = password=${password}
    }
    userdb {
      driver = static
      args = uid=${user} gid=${group} home=${folder}
    }
    service anvil {
      chroot =
    }
    service imap-login {
      chroot =
      inet_listener imap {
        port = ${port}
      }
      inet_listener imaps {
        port = 0
      }
    }
  `;
}
