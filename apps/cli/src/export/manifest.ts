import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MusterError } from "@muster/schema";
import { MANIFEST_FILE, type Manifest, manifest } from "@muster/schema/export";
import { attempt } from "es-toolkit";

export function readManifest(folder: string): Manifest {
  const path = join(folder, MANIFEST_FILE);
  if (!existsSync(path)) {
    throw new MusterError("not_found", `${folder} has no ${MANIFEST_FILE}. Name a folder that "muster export" wrote.`);
  }
  const text = new TextDecoder().decode(readFileSync(path));
  const [, read] = attempt(() => manifest.parse(JSON.parse(text)));
  if (!read) throw new MusterError("conflict", `${path} is damaged, or from a newer Muster.`);
  return read;
}
