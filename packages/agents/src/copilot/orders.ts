import type { TaskType, Urgency } from "@muster/schema";
import { oneOf } from "../language/pattern.ts";

const URGENCIES: [Urgency, string][] = [
  ["critical", "p ?[01]|sev(?:erity)?[ -]?[01]|critical"],
  ["high", "p ?2|sev(?:erity)?[ -]?2|urgent|high(?:[ -](?:priority|urgency))?"],
  ["medium", "p ?3|sev(?:erity)?[ -]?3|(?:medium|normal)(?:[ -](?:priority|urgency))?"],
  ["low", "p ?4|sev(?:erity)?[ -]?4|low(?:[ -](?:priority|urgency))?"],
];
const LEVEL = URGENCIES.map(([, words]) => words).join("|");
const THING = "incident|task|to-?do|bug|chore|feature|ticket|issue|defect|alert";
const VERB = "add|create|inject|open|file|raise|log|declare|capture|report";

const ORDER = new RegExp(
  [
    "^(?:(?:hey|hi|ok|muster)[,:]? ){0,2}(?<polite>(?:can|could|would|will) you )?(?:please,? )?",
    oneOf(`(?:${VERB}) (?<article>an? (?:new )?|new |another )?`, "new "),
    `(?<what>(?<level>${LEVEL})(?: (?:${THING}))?|${THING})`,
    String.raw`(?:,? please)?(?:(?<mark> ?:| -| ?[–—]| (?=["“']))|(?<link>,| (?:for|about|that|saying|called|(?<=(?:task|do) )to(?! (?:the|my|our|mu)\b))\b:?)|(?= )|$)`,
  ].join(""),
  "i",
);

/** After "add a P1", these begin something other than the incident. */
const NO_INCIDENT = /^(?:label|tag|filter|to|on|in|if|or|unless|when|once|later|tomorrow|list|report|review)\b/i;

export interface Order {
  /** Empty if it names no work. */
  text: string;
  urgency?: Urgency;
  type?: TaskType;
}

function fieldsOf(what: string, level = ""): Omit<Order, "text"> {
  const [named] = URGENCIES.find(([, words]) => new RegExp(`^(?:${words})$`, "i").test(level)) ?? [];
  const type = (["incident", "bug", "chore", "feature"] as const).find((name) => what.toLowerCase().endsWith(name));
  const urgency = named ?? (type === "incident" ? "critical" : undefined);
  return { urgency, type: urgency === "critical" && !/task|do$|chore|feature/i.test(what) ? "incident" : type };
}

/**
 * The task that the user's message asks to add. The request must open the message, so a question about it, a denial of
 * it and a pasted text that holds one are not requests.
 */
export function orderIn(message: string): Order | undefined {
  const order = ORDER.exec(message.replace(/\s/g, " "));
  if (!order) return undefined;
  const { polite, article, what = "", level, mark, link } = order.groups ?? {};
  const rest = message.slice(order[0].length).trim();
  // "An incident" and "a critical" may go on to name something else, such as a summary or a path.
  const isBounded = link !== undefined || rest === "" || (/\d/.test(what) && !NO_INCIDENT.test(rest));
  const isPlain = mark !== undefined || (article !== undefined && isBounded);
  const isQuestion = rest.endsWith("?") && !polite && !mark?.includes(":");
  if (!isPlain || isQuestion) return undefined;
  const text = (polite ? rest.replace(/\?$/, "") : rest).replace(/^["“'](.*)["”']$/s, "$1");
  return { text: /[\p{L}\p{N}]/u.test(text) ? text : "", ...fieldsOf(what, level) };
}
