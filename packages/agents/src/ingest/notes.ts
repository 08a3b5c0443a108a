import type { IncomingSignal } from "@muster/schema";
import { maxBy } from "es-toolkit";
import { areSameFile, overlap, suffixFor, withoutSuffix, wordsIn } from "./likeness.ts";

export type Notes = Pick<IncomingSignal, "id" | "body" | "folder"> & { added_by: string | null };

/** An edit leaves at least this much of the words below the headings. */
const KEPT_BY_AN_EDIT = 0.7;

/** The id of dated notes is `DATE/FILE/TITLE`. */
export function partsOfNotesId(id: string): { date: string; file: string; title: string } {
  const [date = "", file = "", title = ""] = withoutSuffix(id).split("/");
  return { date, file, title };
}

/** Without headings, which many notes have in common, and without ticks, which come later. */
function linesOf({ body }: Notes): string[] {
  const lines = body.split("\n").filter((line) => !line.startsWith("#"));
  return lines.map((line) => wordsIn(line.replace(/\[[ x]\]/i, "")).join(" ")).filter(Boolean);
}

/** Above zero if `notes` is a version of `known`, and the higher the surer. */
function similarity(notes: Notes, known: Notes): number {
  const [own, other] = [partsOfNotesId(notes.id), partsOfNotesId(known.id)];
  if (own.date !== other.date || own.title !== other.title || !areSameFile(own.file, other.file)) return 0;
  const [folder, knownFolder] = [notes.folder ?? "", known.folder ?? ""];
  const mayBeItsFile =
    own.file === other.file &&
    notes.added_by === known.added_by &&
    (folder.endsWith(knownFolder) || knownFolder.endsWith(folder));
  if (mayBeItsFile && folder !== "" && folder === knownFolder) return 3;
  const [lines, knownLines] = [linesOf(notes), linesOf(known)];
  const held = new Set(lines);
  // Whatever file it is, nothing is lost if it has all that the other said.
  if (knownLines.every((line) => held.has(line))) return 1 + knownLines.length / Math.max(1, lines.length);
  const kept = mayBeItsFile ? overlap(wordsIn(lines.join(" ")), wordsIn(knownLines.join(" "))) : 0;
  return kept >= KEPT_BY_AN_EDIT ? kept : 0;
}

/** The id of the known notes that these are a version of, or else one that no others have. */
export function idOfNotes(notes: Notes, known: Notes[]): string {
  const scored = known.map((other) => ({ id: other.id, score: similarity(notes, other) }));
  const best = maxBy(scored, ({ score }) => score);
  if (best?.score) return best.id;
  let { id } = notes;
  while (known.some((other) => other.id === id)) id = notes.id + suffixFor(id + notes.body);
  return id;
}
