import { MusterError } from "@muster/schema";
import type { WebhookType } from "@muster/schema/source-types";
import { isPlainObject } from "es-toolkit";
import type { Intake, Place } from "../intake.ts";
import { isOwnRecord, takeOwnRecord } from "../own/read.ts";
import { Fields } from "./fields.ts";
import { eachRecord } from "./records.ts";
import { shapes, shapesOfSender } from "./shapes.ts";

export { cutter } from "./records.ts";

/** An object with one of these is a record, or a failed answer, and no wrapper. */
const RECORD_KEYS = ["id", "source", "title", "errors"];

/** Each record is recognised by itself, so one file may mix sources. */
export function read(intake: Intake, text = intake.text()): void {
  const take = intake.hints.sender ? takeFromSender : takeRecord;
  eachRecord(text, intake, (value, place) => take(new Fields(value), place, intake));
}

function takeFromSender(record: Fields, place: Place, intake: Intake): void {
  const { sender } = intake.hints;
  const shape = shapesOfSender[sender as WebhookType].find((known) => known.recognises(record));
  if (!shape) throw new MusterError("invalid", `This is not what ${sender} sends. Check the source's type.`);
  intake.take(place, () => shape.read(record, intake));
}

function takeRecord(record: Fields, place: Place, intake: Intake): void {
  const shape = isOwnRecord(record.value) ? undefined : shapes.find((known) => known.recognises(record));
  const listed = shape ? undefined : listIn(record.value);
  if (shape) {
    intake.take(place, () => shape.read(record, intake));
  } else if (listed) {
    for (const item of listed) takeRecord(new Fields(item), { line: place.line, raw: JSON.stringify(item) }, intake);
  } else {
    takeOwnRecord(Object(record.value), place, intake);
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
