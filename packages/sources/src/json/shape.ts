import type { Draft } from "../draft.ts";
import type { Intake } from "../intake.ts";
import type { Fields } from "./fields.ts";

/** One kind of JSON record. It may be known and still hold no signal, as a webhook's ping does. */
export interface Shape {
  recognises(record: Fields): boolean;
  read(record: Fields, intake: Intake): Draft[];
}
