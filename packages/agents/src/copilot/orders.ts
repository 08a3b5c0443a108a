import { oneOf } from "../language/pattern.ts";

const CRITICAL = "p ?[01]|sev(?:erity)?[ -]?[01]|critical";
const THING = "incident|task|bug|ticket|issue|defect|alert";
const VERB = "add|create|inject|open|file|raise|log|declare|capture|report";

const ORDER = new RegExp(
  [
    "^(?:(?:hey|hi|ok|muster)[,:]? ){0,2}(?<polite>(?:can|could|would|will) you )?(?:please,? )?",
    oneOf(`(?:${VERB}) (?<article>an? (?:new )?|new |another )?`, "new "),
    `(?<what>(?:${CRITICAL})(?: (?:${THING}))?|incident)`,
    String.raw`(?:,? please)?(?:(?<mark> ?:| -| ?[–—]| (?=["“']))|(?<link>,| (?:for|about|that|saying)\b:?)|(?= )|$)`,
  ].join(""),
  "i",
);

/** After "add a P1", these begin something other than the incident. */
const NO_INCIDENT = /^(?:label|tag|filter|to|on|in|if|or|unless|when|once|later|tomorrow|list|report|review)\b/i;

/**
 * The incident that the user's message asks to add, which is empty if it names none. The request must open the
 * message, so a question about it, a denial of it and a pasted text that holds one are not requests.
 */
export function incidentOrderedIn(message: string): string | undefined {
  const order = ORDER.exec(message.replace(/\s/g, " "));
  if (!order) return undefined;
  const { polite, article, what = "", mark, link } = order.groups ?? {};
  const rest = message.slice(order[0].length).trim();
  // "An incident" and "a critical" may go on to name something else, such as a summary or a path.
  const isBounded = link !== undefined || rest === "" || (/\d/.test(what) && !NO_INCIDENT.test(rest));
  const isPlain = mark !== undefined || (article !== undefined && isBounded);
  const isQuestion = rest.endsWith("?") && !polite && !mark?.includes(":");
  if (!isPlain || isQuestion) return undefined;
  const incident = (polite ? rest.replace(/\?$/, "") : rest).replace(/^["“'](.*)["”']$/s, "$1");
  return /[\p{L}\p{N}]/u.test(incident) ? incident : "";
}
