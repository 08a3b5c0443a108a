import { MusterError } from "@muster/schema";
import { busyOnly } from "../calendar/busy.ts";
import { type Draft, type FieldName, fieldNames, flag } from "../draft.ts";
import type { Intake, Place } from "../intake.ts";
import { eachRecord } from "../json/records.ts";
import { kindOf, synonyms } from "../synonyms.ts";

export { cutter } from "../json/records.ts";

const otherNames: Partial<Record<FieldName, string>> = {
  title: "subject, summary",
  body: "description, text, content",
  at: "updated_at, timestamp",
  state: "status",
  created: "created_at",
  author: "from",
  due: "due_date",
  urgency: "priority, severity",
  labels: "tags",
};
const ownNames = new Set<string>(fieldNames);
const fieldOf = synonyms(
  Object.fromEntries(fieldNames.map((name) => [name, otherNames[name] ?? ""])) as Record<FieldName, string>,
);

export function read(intake: Intake): void {
  eachRecord(intake.text(), intake, (record, place) => takeOwnRecord(record, place, intake));
}

export function isOwnRecord(record: unknown): boolean {
  const { source, id } = Object(record);
  return typeof source === "string" && id !== undefined;
}

export function takeOwnRecord(record: Record<string, unknown>, place: Place, intake: Intake): void {
  intake.take(place, () => [draftOf(record)], false);
}

function draftOf(record: Record<string, unknown>): Draft {
  const draft: Draft = record;
  // Only a service's reader can vouch for it.
  if (draft.provenance !== undefined) draft.provenance = undefined;
  for (const key of Object.keys(record)) {
    const field = ownNames.has(key) ? undefined : fieldOf(key);
    if (field) draft[field] ??= record[key];
  }
  if (draft.source === undefined && draft.id === undefined) {
    throw new MusterError("invalid", "This is no record that Muster knows. A signal needs a source and an id.");
  }
  return isPrivateEvent(draft) ? busyOnly(draft) : draft;
}

function isPrivateEvent({ kind, private: hidden }: Draft): boolean {
  return Boolean(hidden) && kindOf(String(kind)) === "event" && flag(hidden);
}
