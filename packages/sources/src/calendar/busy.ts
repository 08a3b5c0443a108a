import { pick } from "es-toolkit";
import type { Draft } from "../draft.ts";

const WHEN = ["start", "end", "recurrence", "timezone", "except", "also", "onwards", "free", "out_of_office"] as const;

/** All that is kept of a private event. Its attendees stay only where they say whose time it takes. */
export function busyOnly(event: Draft): Draft {
  const whose = pick(event, event.personal ? ["personal"] : ["author", "attendees", "declined"]);
  return { ...pick(event, ["source", "id", "kind", "at", "state", ...WHEN]), ...whose, title: "Busy", private: true };
}
