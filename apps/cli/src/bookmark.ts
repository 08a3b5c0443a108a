import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { homeFolder } from "@muster/core/home";
import type { Run } from "@muster/schema";
import type { Client } from "@muster/schema/client";
import { attempt } from "es-toolkit";

/**
 * Remembers which run took each batch of an unfinished import, so that the same command goes on where it stopped.
 * It only saves time: a batch that is sent twice changes nothing, so a bookmark that cannot be kept is no error.
 */
export class Bookmark {
  readonly #path: string;
  readonly #runs: Map<string, string[]>;

  /** An import is known by the digest of its first batch. */
  constructor(firstDigest: string) {
    this.#path = join(homeFolder(process.env), "imports", firstDigest);
    const [, text] = attempt(() => readFileSync(this.#path, "utf8"));
    const lines = (text ?? "").split("\n").map((line) => line.split(" "));
    this.#runs = new Map(lines.map(([digest = "", ...run]) => [digest, run]));
  }

  /** Another store may have a run of the same number. */
  async runOf(api: Client, digest: string): Promise<Run | undefined> {
    const [id, created] = this.#runs.get(digest) ?? [];
    const run = id ? await api("run_show", { id }).catch(() => undefined) : undefined;
    return run && run.created_at === created && run.status !== "failed" && run.status !== "cancelled" ? run : undefined;
  }

  note(digest: string, { id, created_at }: Run): void {
    attempt(() => {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      appendFileSync(this.#path, `${digest} ${id} ${created_at}\n`);
    });
  }

  remove(): void {
    attempt(() => rmSync(this.#path));
  }
}
