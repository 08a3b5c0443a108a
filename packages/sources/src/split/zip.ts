import { posix } from "node:path";
import { promisify } from "node:util";
import { MusterError } from "@muster/schema";
import yauzl from "yauzl";
import { limits } from "../limits.ts";
import { type Entry, isLitter } from "./entry.ts";

export interface Zip {
  entries: Entry[];
  close(): void;
}

const options = { lazyEntries: true, autoClose: false };
const openPath = promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open);
const openBuffer = promisify<Buffer, yauzl.Options, yauzl.ZipFile>(yauzl.fromBuffer);

/** Lists a zip's files in a stable order. Nothing is written to disk, and a file that outgrows its stated size fails. */
export async function openZip(name: string, content: string | Buffer): Promise<Zip> {
  const zip = await (typeof content === "string" ? openPath(content, options) : openBuffer(content, options));
  try {
    return { entries: entriesOf(name, zip, await list(zip)), close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
}

function list(zip: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  if (zip.entryCount > limits.zipFiles) {
    throw new MusterError("too_large", `It holds more than ${limits.zipFiles} files. Unzip it first.`);
  }
  const files: yauzl.Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on("error", reject).on("end", () => resolve(files));
    zip.on("entry", (file: yauzl.Entry) => {
      files.push(file);
      zip.readEntry();
    });
    zip.readEntry();
  });
}

function entriesOf(zipName: string, zip: yauzl.ZipFile, files: yauzl.Entry[]): Entry[] {
  if (files.some(({ fileName }) => fileName === "[Content_Types].xml" || fileName === "mimetype")) {
    throw new MusterError("invalid", "It is an office document. Save a sheet as CSV, and a document as plain text.");
  }
  const openFile = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
  const byPath = new Map<string, Entry>();
  return files
    .filter(({ fileName }) => !fileName.endsWith("/") && !posix.normalize(fileName).split("/").some(isLitter))
    .sort((a, b) => (a.fileName < b.fileName ? -1 : 1))
    .map((file) => {
      const entry: Entry = {
        name: `${zipName}/${file.fileName}`,
        size: file.uncompressedSize,
        async *open() {
          if (file.isEncrypted()) throw new MusterError("invalid", "It has a password. Unzip it first.");
          yield* (await openFile(file)) as AsyncIterable<Buffer>;
        },
        near: (relative) => byPath.get(posix.join(posix.dirname(file.fileName), relative)),
      };
      byPath.set(posix.normalize(file.fileName), entry);
      return entry;
    });
}
