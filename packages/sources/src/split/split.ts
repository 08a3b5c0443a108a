import { resolve } from "node:path";
import { MusterError, messageOf } from "@muster/schema";
import { sumBy } from "es-toolkit";
import { folderOf } from "../intake.ts";
import { inMegabytes, limits } from "../limits.ts";
import { cutFile, Window } from "./cut.ts";
import { type Entry, entriesAt, type Part, type Piece, refusal } from "./entry.ts";
import { SlackExports } from "./slack-export.ts";

const ZIP_SIGNATURES = ["504b0304", "504b0506"];

/** What one call may still unzip. */
interface Allowance {
  bytes: number;
  files: number;
  /** The largest zip that is not on disk, and so must be held whole. */
  held: number;
}

/** Turns files, folders, zips and `-` (standard input) into deliveries that can each be read alone. */
export async function* splitPaths(paths: string[]): AsyncGenerator<Part> {
  yield* splitAll(await entriesAt(paths), { bytes: Number.POSITIVE_INFINITY, held: limits.uploadUnzippedBytes });
}

/** The same for an upload, whose files share one limit. */
export function splitUpload(files: { name: string; bytes: Uint8Array }[]): AsyncGenerator<Part> {
  const entries = files.map(({ name, bytes }) => ({ name, size: bytes.length, open: () => slices(bytes) }));
  return splitAll(entries, { bytes: limits.uploadUnzippedBytes, held: limits.uploadZipBytes });
}

export function splitBytes(name: string, bytes: Uint8Array): AsyncGenerator<Part> {
  return splitUpload([{ name, bytes }]);
}

function* slices(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += limits.partBytes) yield bytes.subarray(at, at + limits.partBytes);
}

async function* splitAll(entries: Entry[], allowance: Omit<Allowance, "files">): AsyncGenerator<Part> {
  const total = sumBy(entries, ({ size }) => size);
  for await (const { read = total, ...part } of splitEntries(entries, { ...allowance, files: limits.zipFiles }, 0)) {
    yield { ...part, progress: { done: read, total: Math.max(total, read) } };
  }
}

async function* splitEntries(entries: Entry[], allowance: Allowance, depth: number): AsyncGenerator<Piece> {
  let before = 0;
  let read = 0;
  const slack = new SlackExports();
  for (const entry of entries) {
    for await (const piece of splitEntry(entry, slack, allowance, depth)) {
      read = Math.max(read, before + (piece.read ?? entry.size));
      yield { ...piece, read };
    }
    before = Math.max(read, before + entry.size);
  }
}

async function* splitEntry(
  entry: Entry,
  slack: SlackExports,
  allowance: Allowance,
  depth: number,
): AsyncGenerator<Piece> {
  let window: Window | undefined;
  try {
    if (await slack.describes(entry)) return;
    const hintsFor = await slack.hintsFor(entry);
    window = new Window(entry.open());
    await window.fill(limits.partBytes);
    const isZip = ZIP_SIGNATURES.includes(window.bytes.toString("hex", 0, 4));
    if (isZip) return yield* splitZip(entry, window, allowance, depth + 1);
    // A name may be relative to any folder.
    const place = entry.path && { folder: folderOf(resolve(entry.path)) };
    for await (const piece of cutFile(entry.name, window)) {
      yield { ...piece, hints: { ...piece.hints, ...hintsFor(piece.bytes), ...place } };
    }
  } catch (error) {
    yield refusal(entry.name, error instanceof MusterError ? error.message : `It cannot be read: ${messageOf(error)}`);
  } finally {
    await window?.close();
  }
}

async function* splitZip(entry: Entry, window: Window, allowance: Allowance, depth: number): AsyncGenerator<Piece> {
  if (depth > limits.zipDepth) throw tooMuch(`lies more than ${limits.zipDepth} zips deep`);
  if (!entry.path) await window.fill(allowance.held);
  if (!entry.path && !window.ended) throw tooMuch(`is larger than ${inMegabytes(allowance.held)}`);
  const { openZip } = await import("./zip.ts");
  const zip = await openZip(entry.name, entry.path ?? window.bytes);
  try {
    const unzipped = sumBy(zip.entries, ({ size }) => size);
    if (unzipped > allowance.bytes) throw tooMuch(`unzips to more than ${inMegabytes(limits.uploadUnzippedBytes)}`);
    if (zip.entries.length > allowance.files) throw tooMuch(`brings the zipped files to over ${limits.zipFiles}`);
    allowance.bytes -= unzipped;
    allowance.files -= zip.entries.length;
    for await (const piece of splitEntries(zip.entries, allowance, depth)) {
      yield { ...piece, read: Math.round(((piece.read ?? unzipped) / (unzipped || 1)) * entry.size) };
    }
  } finally {
    zip.close();
  }
}

function tooMuch(fact: string): MusterError {
  return new MusterError("too_large", `This zip ${fact}. Unzip it, and give the folder to "muster run".`);
}
