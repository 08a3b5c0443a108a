import type { Intake } from "../intake.ts";
import { isOwnRecord, takeOwnRecord } from "../own/read.ts";
import { Fields } from "./fields.ts";
import { eachRecord } from "./records.ts";
import { shapes } from "./shapes.ts";

export { cutter } from "./records.ts";

/** Each record is recognised by itself, so one file may mix sources. */
export function read(intake: Intake): void {
  eachRecord(intake, (value, place) => {
    const record = new Fields(value);
    const shape = isOwnRecord(value) ? undefined : shapes.find((known) => known.recognises(record));
    if (shape) intake.take(place, () => shape.read(record, intake));
    else takeOwnRecord(value, place, intake);
  });
}
