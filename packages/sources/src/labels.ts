import { type TaskType, type Urgency, urgencies } from "@muster/schema";
import { typeOf, urgencyOf } from "./synonyms.ts";

const URGENCY_LABEL =
  /^(?:(?:priority|prio|severity|urgency|p(?=\W))\W*(\w+)|(\w+)\W(?:priority|severity)|(p\d|sev\W?\d|critical|urgent|blocker))\b/i;

/** What labels such as `bug`, `kind/feature`, `P1` and `priority: high` say of their item. */
export function meaningOfLabels(labels: string[]): { labels: string[]; urgency?: Urgency; type?: TaskType } {
  const short = labels.filter((label) => label.length < 50);
  const named = short.map((label) => urgencyOf(URGENCY_LABEL.exec(label)?.slice(1).find(Boolean)));
  const types = short.map((label) => typeOf(label.replace(/^(type|kind)\W+/i, "")));
  return {
    labels,
    urgency: urgencies.findLast((urgency) => named.includes(urgency)),
    type:
      types.find((type) => type === "incident" || type === "security") ??
      types.find((type) => type && type !== "review"),
  };
}
