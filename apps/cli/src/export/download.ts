import { appendFileSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { MusterError } from "@muster/schema";
import { send } from "@muster/schema/client";
import { exportFileName, fileStartedBy, MANIFEST_FILE, type Manifest } from "@muster/schema/export";
import { attempt, difference } from "es-toolkit";
import { connection } from "../api.ts";
import { showProgress } from "../print/output.ts";
import { readManifest } from "./manifest.ts";

const WRITE_SIZE = 2 ** 20;

export interface Downloaded {
  manifest: Manifest;
  /** The earlier export's files that this one does not have. */
  removed: string[];
}

/** An earlier export in the folder is replaced only once the new one has arrived whole. */
export async function download(folder: string, all: boolean): Promise<Downloaded> {
  const { body } = await send(connection(), `/export?all=${all}`);
  mkdirSync(folder, { recursive: true });
  const staging = mkdtempSync(join(folder, ".partial-"));
  try {
    await unpack(Readable.fromWeb(body as never), staging);
    const manifest = readManifest(staging);
    const [, earlier] = attempt(() => readManifest(folder));
    const files = Object.keys(manifest.files);
    const removed = difference(Object.keys(earlier?.files ?? {}), files);
    for (const file of removed) rmSync(join(folder, file), { force: true });
    for (const file of [...files, MANIFEST_FILE]) renameSync(join(staging, file), join(folder, file));
    return { manifest, removed };
  } finally {
    showProgress();
    rmSync(staging, { recursive: true });
  }
}

async function unpack(input: Readable, folder: string): Promise<void> {
  let [path, pending] = ["", ""];
  const write = (flush: boolean): void => {
    if (path) appendFileSync(path, pending, { flush });
    pending = "";
  };
  try {
    for await (const line of createInterface({ input })) {
      const file = fileStartedBy(line);
      if (file) {
        write(true);
        path = join(folder, file === MANIFEST_FILE ? file : exportFileName.parse(file));
        showProgress(file);
      } else {
        pending += `${line}\n`;
        if (pending.length > WRITE_SIZE) write(false);
      }
    }
  } catch (error) {
    if (error !== input.errored) throw error;
    throw new MusterError("unavailable", "The server broke the export off, and nothing was replaced. Try again.");
  }
  write(true);
}
