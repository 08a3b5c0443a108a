import { posix } from "node:path";

import { MusterError } from "@muster/schema";
import yauzl from "yauzl";
import { limits } from "../limits.ts";
import { type Entry, isLitter } from "./entry.ts";

const options = { lazyEntries: true, autoClose: false };

/** Lists a zip's files in a stable order. Nothing is written to disk, and a file that outgrows its stated size fails. */
export async function openZip(name: string, content: string | Buffer): Promise<{ entries: Entry[]; close(): void }> {
  const zip = await (typeof content === "string"
    ? yauzl.openPromise(content, options)
    : yauzl.fromBufferPromise(content, options));
  // A read that fails reports that itself, and a failure to close must not end the process.
  zip.on("error", () => {});
  try {
    if (zip.entryCount > limits.zipFiles) {
      throw new MusterError("too_large", `It holds more than ${limits.zipFiles} files. Unzip it first.`);
    }
    return { entries: entriesOf(name, zip, await Array.fromAsync(zip.eachEntry())), close: () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
}

function entriesOf(zipName: string, zip: yauzl.ZipFile, files: yauzl.Entry[]): Entry[] {
  if (files.some(({ fileName }) => fileName === "[Content_Types].xml" || fileName === "mimetype")) {
    throw new MusterError("invalid", "It is an office document. Save a sheet as CSV, and a document as plain text.");
  }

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
          yield* await zip.openReadStreamPromise(file);
        },
        near: (relative) => byPath.get(posix.join(posix.dirname(file.fileName), relative)),
      };
      byPath.set(posix.normalize(file.fileName), entry);
      return entry;
    });
}
