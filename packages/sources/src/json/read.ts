import type { Intake, Place } from "../intake.ts";
import { isOwnRecord, takeOwnRecord } from "../own/read.ts";
import { Fields } from "./fields.ts";
import { eachRecord } from "./records.ts";
import { shapes } from "./shapes.ts";

export { cutter } from "./records.ts";

/** Where a GraphQL answer or a recorded HTTP exchange has its records. */
const PAGE_LISTS = [
  "data.issues.nodes",
  "data.team.issues.nodes",
  "data.viewer.assignedIssues.nodes",
  "data.repository.issues.nodes",
  "data.repository.pullRequests.nodes",
  "data.search.nodes",
  "response",
  "signals",
];

/** Each record is recognised by itself, so one file may mix sources. */
export function read(intake: Intake, text = intake.text()): void {
  eachRecord(text, intake, (value, place) => {
    if (isOwnRecord(value)) takeOwnRecord(value, place, intake);
    else takeRecord(new Fields(value), place, intake);
  });
}

function takeRecord(record: Fields, place: Place, intake: Intake): void {
  const shape = shapes.find((known) => known.recognises(record));
  const list = shape ? undefined : PAGE_LISTS.find((path) => Array.isArray(record.get(path)));
  if (shape) {
    intake.take(place, () => shape.read(record, intake));
  } else if (list) {
    for (const item of record.list(list))
      takeRecord(item, { line: place.line, raw: JSON.stringify(item.value) }, intake);
  } else {
    takeOwnRecord(Object(record.value), place, intake);
  }
}
