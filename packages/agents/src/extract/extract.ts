import type { Finding, Signal } from "@muster/schema";
import { affirms, oneOf, phrases } from "../language/pattern.ts";
import { excerpt, plain, utterancesOf } from "../language/sentences.ts";
import { firstWord, isVerb } from "../language/verbs.ts";
import { type Detected, readAlarm, readMessage } from "./conversation.ts";
import { captureFinding, itemFindings, openingLine } from "./explicit.ts";
import { type ExtractContext, type Hit, toFindings } from "./hits.ts";
import { type Models, SHIPPED } from "./learned/models.ts";
import { isAlarm, noiseIn, ownWords } from "./noise.ts";
import { notListed, readNotes, takeListed } from "./notes.ts";
import { cut } from "./title.ts";
import { readTranscript } from "./transcript.ts";

/** A note longer than this is read as minutes are, and a shorter one as a message. */
const SHORT_NOTE = 1000;
/** "Refs MU-7" in a commit: work on the task that does not finish it. */
const REFERS_TO_TASK = /\brefs?:? MU-\d/i;

/** The work that a signal holds. What must make no task is returned too, with the reason in `dropped`. */
export function extract(signal: Signal, context: ExtractContext, models: Models = SHIPPED): Finding[] {
  if (signal.capture) return [captureFinding(signal, context.zone)];
  if (signal.kind === "event") return [];
  const isItem = signal.kind === "issue" || signal.kind === "pull_request" || signal.kind === "alert";
  return isItem ? itemFindings(signal, context.now) : proseFindings(signal, context, models);
}

function proseFindings(signal: Signal, context: ExtractContext, models: Models): Finding[] {
  const text = ownWords(signal, context.mailText);
  if (signal.closes || (signal.automated && REFERS_TO_TASK.test(text))) return [remark(signal, text)];
  const noise = noiseIn(signal);
  if (noise && !isAlarm(signal)) return [remark(signal, text, { dropped: noise })];
  if (noise) return toFindings(readAlarm(signal, text), signal, context);
  const { listed, rest } = takeListed(text);
  const { hits, taker } = readProse(signal, rest, models);
  if (listed.length === 0 && isToDo(signal, hits)) return [captureFinding(signal, context.zone)];
  if (listed.length + hits.length > 0) return toFindings([...listed, ...notListed(hits, listed)], signal, context);
  return [
    remark(signal, text, text ? { assignee: taker } : { dropped: "It holds only quoted history or pasted code." }),
  ];
}

function readProse(signal: Signal, text: string, models: Models): Detected {
  const utterances = signal.kind === "meeting" ? utterancesOf(text) : undefined;
  if (utterances) return { hits: readTranscript(utterances, models.speech) };
  const isDocument =
    signal.kind === "meeting" || (signal.kind === "note" && (text.length > SHORT_NOTE || /^#+ /m.test(text)));
  return isDocument ? { hits: readNotes(signal, text) } : readMessage(signal, text, models.mail);
}

/** A note whose title is itself the work. */
function isToDo({ kind, title, body, thread }: Signal, hits: Hit[]): boolean {
  if (kind !== "note" || thread !== undefined || !title.trim()) return false;
  return !body.trim() || hits.every(({ role }) => role === "report") || (hits.length === 1 && isVerb(firstWord(title)));
}

const FINISHED =
  "done|fixed|resolved|merged|deployed|shipped|sent|finished|completed|handled|sorted|taken care of|back up";

const SETTLED = new RegExp(
  oneOf(
    `(?<=^|[.,!:—–-] )(?:@\\S+ |ok(?:ay)? |yep |all |just |already |and )*(?:${FINISHED})(?=[.,!]|$| (?:now|it|this|that|in|by|and|[—–-])\\b| \\W)`,
    `\\b(?:it|this|that|everything|we(?=\\S* (?:are )?back))(?:'s|'re| are| is| has been| was| should be) (?:all |now |already )?(?:${FINISHED})\\b`,
    `\\bI(?:'ve| have)? (?:just |already )?(?:${FINISHED}|did|took care of) (?:it|this|that)\\b|\\bthat fixed it\\b`,
  ),
  "gi",
);
const WITHDRAWN = phrases(
  "never ?mind|nvm|no longer (?:needed|necessary)|not needed any ?more|no need(?: any ?more|(?=[.,!]|$))|false alarm",
  "(?:ignore|disregard|scratch|cancel) (?:that|this|my (?:last|previous|earlier))",
);
const UNFINISHED = /\?|\b(?:but|except|almost|nearly|half|partly|partially|still|yet)\b/i;

/** What is left of a signal that asks for nothing. It can join a task, and never starts one. */
function remark(signal: Signal, ownWords: string, extra: Pick<Finding, "assignee" | "dropped"> = {}): Finding {
  const quote = openingLine(ownWords ? { id: signal.id, title: "", body: ownWords } : signal);
  const text = plain(ownWords.slice(0, 400).replace(/\n+/g, ". ").replaceAll("✅", " done. "));
  const settles = affirms(text, WITHDRAWN) || (affirms(text, SETTLED) && !UNFINISHED.test(text));
  return {
    slot: "remark",
    role: "remark",
    title: cut(plain(quote)),
    type: "chore",
    urgency: "medium",
    urgency_from: "default",
    state: "open",
    starts_in: "triage",
    confidence: 0.45,
    quote,
    context: excerpt(ownWords),
    ...(settles && { settles }),
    ...extra,
  };
}
