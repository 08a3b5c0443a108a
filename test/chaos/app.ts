import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const cliEntry = fileURLToPath(new URL("../../apps/cli/src/main.ts", import.meta.url));

export interface AppOptions {
  command: "api" | "worker";
  env: Record<string, string>;
  logFile: string;
  postgresIsUp(): Promise<unknown>;
}

/** An API or worker process, which is started again whenever it ends, as a supervisor would. */
export class App {
  /** The last words of each process that ended with no cause. */
  readonly crashes: string[] = [];
  readonly #options: AppOptions;
  #child: ChildProcess;
  #isWanted = true;

  constructor(options: AppOptions) {
    this.#options = options;
    this.start();
  }

  start() {
    const { command, env, logFile, postgresIsUp } = this.#options;
    const child = spawn(process.execPath, [cliEntry, command], { env, stdio: ["ignore", "ignore", "pipe"] });
    [this.#child, this.#isWanted] = [child, true];
    let lastWords = "";
    child.stderr.setEncoding("utf8").on("data", (text) => {
      appendFileSync(logFile, text);
      lastWords = (lastWords + text).slice(-1000);
    });
    const isInCharge = () => this.#isWanted && this.#child === child;
    child.on("close", async () => {
      if (!isInCharge()) return;
      if (!lastWords.startsWith("error: Cannot connect to Postgres")) this.crashes.push(lastWords);
      await postgresIsUp();
      if (isInCharge()) this.start();
    });
  }

  signal(name: NodeJS.Signals) {
    this.#child.kill(name);
  }

  async kill() {
    this.#isWanted = false;
    if (this.#child.kill("SIGKILL")) await once(this.#child, "exit");
  }
}
