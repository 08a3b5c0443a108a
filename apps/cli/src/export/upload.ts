import { accessSync, constants, createReadStream } from "node:fs";
import { join } from "node:path";
import { MusterError, messageOf } from "@muster/schema";
import { send } from "@muster/schema/client";
import { EXPORT_TYPE, MANIFEST_FILE, type Restored, startOfFile } from "@muster/schema/export";
import { attempt } from "es-toolkit";
import { connection } from "../api.ts";
import { showProgress } from "../print/output.ts";
import { readManifest } from "./manifest.ts";

export async function upload(folder: string): Promise<Restored> {
  const files = [MANIFEST_FILE, ...Object.keys(readManifest(folder).files)];
  for (const file of files) {
    const [error] = attempt(() => accessSync(join(folder, file), constants.R_OK));
    if (error) throw new MusterError("not_found", `The backup's ${file} cannot be read: ${messageOf(error)}.`);
  }
  const response = await send(connection(), "/restore", {
    method: "POST",
    headers: { "content-type": EXPORT_TYPE },
    body: pack(folder, files),
    duplex: "half",
    // To be able to follow a redirect, fetch would keep the whole body in memory.
    redirect: "error",
  }).finally(() => showProgress());
  return (await response.json()) as Restored;
}

async function* pack(folder: string, files: string[]): AsyncGenerator<Uint8Array> {
  for (const file of files) {
    showProgress(file);
    // The file before may have been cut off in the middle of a line.
    yield Buffer.from(`\n${startOfFile(file)}`);
    yield* createReadStream(join(folder, file));
  }
}
