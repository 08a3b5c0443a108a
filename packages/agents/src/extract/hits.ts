import { DAY, dueInstant, type Finding, type Instant, type Signal, type Urgency } from "@muster/schema";
import { clamp, round } from "es-toolkit";
import { SECURITY } from "../language/cues.ts";
import { affirms } from "../language/pattern.ts";
import { rate, typeOfTitle, urgencyOfWords } from "./classify.ts";
import { resolveDeadline } from "./due.ts";
import type { MailText } from "./noise.ts";
import { flawIn } from "./title.ts";

export interface ExtractContext {
  zone: string;
  now: Instant;
  /** Hidden work from before this makes no task. By default, 14 days before `now`. */
  since?: Instant;
  mailText: MailText;
}

const BASE_CONFIDENCE = { listed: 0.7, mail: 0.62, chat: 0.55, speech: 0.45 };
const TODO_CONFIDENCE = 0.65;
const TOO_OLD_AFTER = 14 * DAY;
/** Nobody asks for these at leisure, though the outage is told in another message. */
const MITIGATION = /^(?:roll ?back\b|roll \w+ back\b|fail ?over\b|revert\b.{0,40}\b(?:deploy|release))/i;

/** A request or report that was detected in prose, before it is scored. */
export interface Hit {
  role: "request" | "report";
  medium: keyof typeof BASE_CONFIDENCE;
  title: string;
  quote: string;
  /** The passage around the quote. */
  context: string;
  /** The words that tell how urgent it is. */
  wording: string;
  /** Set when it was asked for in so many words, and `assignee` is no guess. */
  certain: boolean;
  assignee?: string;
  deadline?: string;
  /** It comes with a fault, which makes it a bug whatever its verb. */
  fixesFault?: boolean;
  /** Caps its urgency when the words tell of an outage that is another task. */
  atMost?: Urgency;
  ticked?: boolean;
}

export function isTooOld({ at }: Signal, { since, now }: ExtractContext): boolean {
  return Date.parse(at) < (since ? Date.parse(since) : Date.parse(now) - TOO_OLD_AFTER);
}

/** Turns a signal's hits into findings, with a reason on those that must make no task. */
export function toFindings(hits: Hit[], signal: Signal, context: ExtractContext): Finding[] {
  const isOld = isTooOld(signal, context);
  const seen = new Map<string, { count: number; openDues: Set<string | undefined> }>();
  return hits.map((hit, index) => {
    const identity = `${hit.title} ${hit.assignee ?? ""}`
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim();
    const found = findingOf(hit, signal, context.zone);
    const { count, openDues } = seen.get(identity) ?? { count: 0, openDues: new Set() };
    // The same words are other work after a finished copy, or when each names a deadline of its own.
    const isRepeat = found.due ? openDues.has(found.due) || openDues.has(undefined) : openDues.size > 0;
    if (!isRepeat)
      seen.set(identity, { count: count + 1, openDues: found.state === "open" ? openDues.add(found.due) : openDues });
    const name = count ? `${identity} #${count + 1}` : identity;
    // An edit rewords a message, but adds lines to a document and moves them.
    const slot = signal.kind === "email" || signal.kind === "message" || isRepeat ? `work:${index}` : name;
    const finding = { slot, ...found };
    if (isRepeat) return { ...finding, dropped: "It repeats another in its signal." };
    const flaw = finding.urgency === "critical" ? undefined : flawIn(hit.title, { listed: hit.medium === "listed" });
    if (flaw) return { ...finding, dropped: flaw };
    return isOld && !isStillWanted(finding, context)
      ? { ...finding, dropped: "It was already old when it arrived.", too_old: true }
      : finding;
  });
}

/** Age tells nothing of work whose deadline is still ahead. An explicit `since` applies regardless. */
function isStillWanted({ state, due }: Finding, { since, now, zone }: ExtractContext): boolean {
  return !since && state === "open" && !!due && dueInstant(due, zone) > now;
}

function findingOf(hit: Hit, signal: Signal, zone: string): Omit<Finding, "slot"> {
  const { role, title, quote, context, assignee = signal.assignee } = hit;
  const said = urgencyOfWords(hit.wording) ?? (role === "request" && MITIGATION.test(title) ? "high" : undefined);
  const rating = rate(signal, () => (said === "critical" ? (hit.atMost ?? said) : said));
  const due = (hit.deadline && resolveDeadline(hit.deadline, signal.at, zone)) || signal.due;
  const evidence: [present: unknown, weight: number][] = [
    [assignee, 0.12],
    [due, 0.1],
    [said && said !== "low", 0.08],
    [quote.length > 100, 0.03],
    [signal.kind === "email" && signal.title, 0.02],
  ];
  const sum = evidence.reduce((total, [has, weight]) => total + (has ? weight : 0), BASE_CONFIDENCE[hit.medium]);
  const confidence = round(clamp(sum, 0.45, 0.95), 2);
  const isCritical = rating.urgency === "critical";
  const isOwned = hit.certain && assignee !== undefined && confidence >= TODO_CONFIDENCE;
  return {
    role,
    title,
    type: signal.type ?? typeOf(hit, isCritical),
    ...rating,
    state: hit.ticked ? "done" : "open",
    starts_in: isCritical || isOwned ? "todo" : "triage",
    confidence,
    quote,
    context,
    assignee,
    due,
  };
}

function typeOf({ role, title, wording, fixesFault }: Hit, isCritical: boolean): Finding["type"] {
  if (role === "request" && !fixesFault && !isCritical) return typeOfTitle(title) ?? "chore";
  if (affirms(wording, SECURITY)) return "security";
  if (isCritical) return "incident";
  return role === "request" && typeOfTitle(title) === "chore" ? "chore" : "bug";
}
