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
  /** Called if it ends with no cause. */
  onCrash(error: Error): void;
}

/** An API or worker process, which is started again if it found no Postgres, as a supervisor would do. */
export class App {
  readonly #options: AppOptions;
  #child: ChildProcess;
  #isWanted = true;

  constructor(options: AppOptions) {
    this.#options = options;
    this.start();
  }

  start() {
    const { command, env, logFile, postgresIsUp, onCrash } = this.#options;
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
      const foundNoPostgres = lastWords.startsWith("error: Cannot connect to Postgres");
      if (!foundNoPostgres) return onCrash(new Error(`A process crashed. The end of ${logFile}:\n${lastWords}`));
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
