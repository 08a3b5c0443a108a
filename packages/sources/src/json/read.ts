import { MusterError, type SignalField } from "@muster/schema";
import { isPlainObject } from "es-toolkit";
import { busyOnly } from "../calendar/busy.ts";
import { type Draft, fieldNames, flag } from "../draft.ts";
import { Fields } from "../fields.ts";
import type { Intake, Place } from "../intake.ts";
import { kindOf, synonyms } from "../synonyms.ts";
import { eachRecord } from "./records.ts";

export { cutter } from "./records.ts";

/** An object with one of these is a record, or a failed answer, and no wrapper. */
const RECORD_KEYS = ["id", "source", "title", "errors"];

/** Each record is recognised by itself, so one file may mix sources. */
export function read(intake: Intake, text = intake.text()): void {
  const take = intake.hints.format === "muster" ? takeOwnRecord : intake.hints.sender ? takeFromSender : takeRecord;
  eachRecord(text, intake, (value, place) => take(new Fields(value), place, intake));
}

function takeFromSender(record: Fields, place: Place, intake: Intake): void {
  const { sender } = intake.hints;
  const shape = intake.shapes.find((known) => known.recognises(record));
  if (!shape) throw new MusterError("invalid", `This is not what ${sender} sends. Check the source's type.`);
  intake.take(place, () => shape.read(record, intake));
}

function takeRecord(record: Fields, place: Place, intake: Intake): void {
  const shape = isOwnRecord(record.value) ? undefined : intake.shapes.find((known) => known.recognises(record));
  const listed = shape ? undefined : listIn(record.value);
  if (shape) {
    intake.take(place, () => shape.read(record, intake));
  } else if (listed) {
    for (const item of listed) takeRecord(new Fields(item), { line: place.line, raw: JSON.stringify(item) }, intake);
  } else {
    takeOwnRecord(record, place, intake);
  }
}

/** The one list of records in a wrapper of any name, such as a GraphQL answer or a recorded HTTP exchange. */
function listIn(wrapper: unknown): unknown[] | undefined {
  if (!isPlainObject(wrapper) || RECORD_KEYS.some((key) => key in wrapper)) return undefined;
  const lists = Object.entries(wrapper).flatMap(([key, value]) => {
    const isRecords = Array.isArray(value) && (value.some(isPlainObject) || key === "nodes");
    const list = isRecords ? value : listIn(value);
    return list ? [list] : [];
  });
  return lists.length === 1 ? lists[0] : undefined;
}

/** GitHub and Gitea can send a webhook as a form, with the JSON in its `payload`. */
export function readForm(intake: Intake): void {
  read(intake, new URLSearchParams(intake.text()).get("payload") ?? "");
}

const otherNames: Partial<Record<SignalField, string>> = {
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
  Object.fromEntries(fieldNames.map((name) => [name, otherNames[name] ?? ""])) as Record<SignalField, string>,
);

function isOwnRecord(record: unknown): boolean {
  const { source, id } = Object(record);
  return typeof source === "string" && id !== undefined;
}

function takeOwnRecord(record: Fields, place: Place, intake: Intake): void {
  intake.take(place, () => [draftOf(Object(record.value))], false);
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
