import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { limits, splitPaths, splitUpload } from "../index.ts";
import { readFile, readParts } from "../read.fixture.ts";

const record = (id: string | number, body = "") =>
  JSON.stringify({ source: "s", id, title: "T", body, extra: [{ a: 1 }, { b: 2 }] });

test("a folder is read in order, past litter, loops and files that cannot be read", async () => {
  const folder = await mkdtemp(join(tmpdir(), "muster sources "));
  onTestFinished(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, "b"));
  const zip = zipSync({ inner: strToU8(record("c")), "__MACOSX/._inner": strToU8("\0") });
  const files = {
    a: record("a"),
    "b/1": record("b"),
    ".hidden": record("no"),
    "Thumbs.db": "\0",
    c: zip,
    d: zip.subarray(0, 40),
    z: record("z"),
  };
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
  await symlink(folder, join(folder, "b/loop"));
  await symlink("nowhere", join(folder, "e"));
  const { signals, rejects, parts } = await readParts(splitPaths([folder]));
  expect(signals.map(({ id }) => id)).toEqual(["a", "b", "c", "z"]);
  expect(rejects.map(({ file }) => file)).toEqual([join(folder, "d"), join(folder, "e")]);
  expect(parts.at(-1)?.progress.done).toBe(parts[0]?.progress.total);
});

test("a missing path is an error that names it", async () => {
  await expect(readParts(splitPaths(["no/such/place"]))).rejects.toThrow("no file or folder at no/such/place");
});

test("a reject in a later part has its line in the file", async () => {
  const lines = Array.from({ length: 700 }, (_, n) => (n === 600 ? "{oops" : record(n)));
  const { parts, signals, rejects } = await readFile(lines.join("\n"));
  expect([parts.map(({ records }) => records), signals.length, rejects[0]?.line]).toEqual([[250, 250, 200], 699, 601]);
});

test("a one-line file of many megabytes is never cut inside a record", async () => {
  const nested = JSON.stringify(Array.from({ length: 300 }, () => ({ padding: "x".repeat(1000) })));
  const records = Array.from({ length: 50 }, (_, n) => record(n).replace('{"a":1}', nested));
  const { parts, signals, rejects } = await readFile(`{"signals":[${records.join(",")}],"total":50}`);
  expect([signals.length, rejects]).toEqual([50, []]);
  expect(Math.max(...parts.map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(limits.partBytes);
});

test("a record over the limit is refused, and its neighbours are read", async () => {
  const huge = record(2, "x".repeat(limits.recordBytes + 3 * limits.partBytes));
  const { signals, rejects } = await readFile([record(1), huge, record(3)].join("\n"));
  expect(signals.map(({ id }) => id)).toEqual(["1", "3"]);
  expect(rejects).toMatchObject([{ line: 2, cause: expect.stringContaining("48 MB") }]);
});

test("a zip that is too deep, or claims too much, is refused before it is unzipped", async () => {
  const wrap = (bytes: Uint8Array, times: number): Uint8Array =>
    times ? wrap(zipSync({ inner: bytes }), times - 1) : bytes;
  expect((await readFile(wrap(strToU8(record(1)), limits.zipDepth))).signals).toHaveLength(1);
  expect((await readFile(wrap(strToU8(record(1)), limits.zipDepth + 1))).rejects[0]?.cause).toContain("zips deep");
  const claiming = (size: number) => {
    const zip = Buffer.from(wrap(strToU8(record(1, "x".repeat(1000))), 1));
    zip.writeUInt32LE(size, zip.indexOf("PK\x01\x02") + 24);
    return readFile(zip);
  };
  expect((await claiming(limits.uploadUnzippedBytes + 1)).rejects[0]?.cause).toContain("unzips to more than");
  expect((await claiming(10)).rejects[0]?.cause).toContain("too many bytes");
});

test("the zips of one upload share its limit, and one inside another is held only up to its own", async () => {
  const half = Buffer.from(zipSync({ inner: strToU8(record(1, "x".repeat(1000))) }));
  half.writeUInt32LE(limits.uploadUnzippedBytes / 2 + 1, half.indexOf("PK\x01\x02") + 24);
  const { rejects } = await readParts(splitUpload(["a", "b"].map((name) => ({ name, bytes: half }))));
  expect(rejects.filter(({ cause }) => cause.includes("unzips to more than"))).toMatchObject([{ file: "b" }]);

  const inner = Buffer.alloc(limits.uploadZipBytes + 1).fill("PK\x03\x04", 0, 4);
  expect((await readFile(zipSync({ inner }, { level: 0 }))).rejects[0]?.cause).toContain("larger than 64 MB");
});
