import { readFileSync } from "node:fs";
import type { Signal } from "@muster/schema";
import { parse } from "csv-parse/sync";
import { readRows } from "./action-items.ts";
import { readReports } from "./duplicates-data.ts";

export interface Wording {
  /** `outage`, `fault` or `other` in the model-labelled set, and otherwise the public set that it is from. */
  label: string;
  kind: Signal["kind"];
  text: string;
  isHeldOut: boolean;
}

const KIND_OF_VOICE: Record<string, Signal["kind"]> = {
  title: "issue",
  mail: "email",
  exec: "email",
  "second-language": "email",
};
/** Meetings would swamp the rest, and say little about systems. */
const ONE_UTTERANCE_IN = 20;

/** The model-labelled set, and real text that tells of no outage. Every fourth row of each is held out. */
export function readWordings(folder: string): Wording[] {
  const written = parse<{ voice: string; label: string; text: string }>(
    readFileSync(new URL("outages.tsv", import.meta.url)),
    { columns: true, delimiter: "\t", quote: false },
  );
  const utterances = readRows(folder, "meetings.jsonl").filter((_, index) => index % ONE_UTTERANCE_IN === 0);
  const sets: Omit<Wording, "isHeldOut">[][] = [
    written.map(({ voice, label, text }) => ({ label, kind: KIND_OF_VOICE[voice] ?? "message", text })),
    readRows(folder, "email.jsonl").map(({ text }) => ({ label: "real mail", kind: "email", text })),
    utterances.map(({ text }) => ({ label: "real speech", kind: "message", text })),
    ["hadoop", "seamonkey"]
      .flatMap((tracker) => readReports(folder, tracker))
      .map(({ title }) => ({ label: "real titles", kind: "issue", text: title })),
  ];
  return sets.flatMap((rows) => rows.map((row, index) => ({ ...row, isHeldOut: index % 4 === 3 })));
}
