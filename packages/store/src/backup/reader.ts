import { createHash } from "node:crypto";
import { MusterError } from "@muster/schema";
import { EXPORT_FORMAT, fileStartedBy, MANIFEST_FILE, type Manifest, manifest } from "@muster/schema/export";
import { attempt, isPlainObject } from "es-toolkit";

const BATCH_SIZE = 2 ** 20;

export function damaged(fault: string): MusterError {
  return new MusterError("invalid", `The backup is damaged: ${fault}. Nothing was restored. Use an intact copy.`);
}

export function fromNewerMuster(sign: string): MusterError {
  return new MusterError("invalid", `The backup is from a newer Muster: ${sign}. Upgrade Muster, and restore again.`);
}

/** Reads the files of a backup from its stream of lines, and holds each against the manifest. */
export class BackupReader {
  readonly #lines: AsyncIterator<string>;
  /** The file whose first line comes next. */
  #upcoming?: string;

  constructor(lines: AsyncIterator<string>) {
    this.#lines = lines;
  }

  async readManifest(): Promise<Manifest> {
    await this.#nextLine();
    if (this.#upcoming !== MANIFEST_FILE) throw damaged(`it does not begin with ${MANIFEST_FILE}`);
    let text = "";
    for (let line = await this.#nextLine(); line !== undefined; line = await this.#nextLine()) text += line;
    const fields = objectIn(text);
    if (fields?.format > EXPORT_FORMAT) throw fromNewerMuster(`it has format ${fields?.format}`);
    const { data } = manifest.safeParse(fields);
    if (!data) throw damaged(`${MANIFEST_FILE} is not a manifest`);
    if (data.all) return data;
    throw new MusterError("invalid", 'This export is not whole. Only one from "muster export --all" can be restored.');
  }

  /** A file's rows, as JSON text. The last batch comes only if the file is intact. */
  async *batchesOf(file: string, expected: Manifest["files"][string]): AsyncGenerator<string[]> {
    if (this.#upcoming !== file) throw damaged(`${file} is missing`);
    const hash = createHash("sha256");
    let [batch, size, rows] = [[] as string[], 0, 0];
    for (let line = await this.#nextLine(); line !== undefined; line = await this.#nextLine()) {
      if (size > BATCH_SIZE) {
        yield batch;
        [batch, size] = [[], 0];
      }
      rows++;
      if (!objectIn(line)) throw damaged(`line ${rows} of ${file} is not a JSON object`);
      hash.update(`${line}\n`);
      batch.push(line);
      size += line.length;
    }
    if (rows !== expected.rows) throw damaged(`${file} has ${rows} rows, and had ${expected.rows}`);
    if (hash.digest("hex") !== expected.sha256) throw damaged(`${file} has changed since it was exported`);
    if (rows) yield batch;
  }

  /** Nothing at the end of a file. An editor may have added a byte order mark or a blank line. */
  async #nextLine(): Promise<string | undefined> {
    for (let next = await this.#lines.next(); !next.done; next = await this.#lines.next()) {
      const line = next.value.trim();
      this.#upcoming = fileStartedBy(line);
      if (this.#upcoming) return undefined;
      if (line) return line;
    }
    this.#upcoming = undefined;
    return undefined;
  }
}

function objectIn(text: string): ReturnType<typeof JSON.parse> {
  const [, value] = attempt(() => JSON.parse(text));
  return isPlainObject(value) ? value : undefined;
}
