import type { Signal } from "@muster/schema";
import { intersection } from "es-toolkit";
import type { LinearModel } from "../language/linear.ts";
import { excerpt, type Sentence } from "../language/sentences.ts";
import { words } from "../language/words.ts";
import { urgencyOfWords } from "./classify.ts";
import { deadlineIn } from "./due.ts";
import { faultIn, reportsFault } from "./faults.ts";
import type { Hit } from "./hits.ts";
import { isAlarm } from "./noise.ts";
import { mentioned } from "./people.ts";
import type { Message, Request } from "./requests.ts";
import { impliedRequests, isAside, messageOf, requestHit, statedRequests } from "./requests.ts";
import { attendsToFault, isSelfContained, isVague, statementTitle } from "./title.ts";

export interface Detected {
  hits: Hit[];
  /** Who takes up, or is handed, the work of the thread: "I'll take a look". */
  taker?: string;
}

const TAKES_IT =
  /^(?:(?:ok(?:ay)?|sure|yep|yes),? )?(?:(?:I'm )?(?:on it|looking(?: into (?:it|this)| now)?|investigating)|will do)\W*$/i;

const REMEDY =
  /^(?:re(?:start|boot|vert|new|-?run|deploy|build|try)|roll|bump|increase|raise|scale|clear|pin|disable)\b/i;
/** Shorter words, such as "new" and "work", are shared by chance. */
const SHORTEST_NAME = 5;

/** The work in a mail or chat message. */
export function readMessage(signal: Signal, ownWords: string, model: LinearModel): Detected {
  const message = messageOf(signal, ownWords);
  const detected = detectIn(message, model);
  const headline = headlineOf(message);
  // "Please review the contract" as the subject, and "See attached" below.
  const isAllInSubject =
    detected.hits.length === 0 && headline && statedRequests({ ...message, sentences: [headline] }, model).length > 0;
  return isAllInSubject ? detectIn({ ...message, sentences: [headline, ...message.sentences] }, model) : detected;
}

function detectIn(message: Message, model: LinearModel): Detected {
  const stated = statedRequests(message, model);
  const [fault, ...further] = faultsIn(message, stated);
  if (fault) {
    const reports = further.map((other) => ({
      ...reportHit(message, other),
      wording: other.text,
      context: other.quote,
    }));
    return { hits: [...aroundFault(message, fault, stated), ...reports] };
  }
  const requests = stated.length > 0 ? stated : impliedRequests(message, model);
  const [first] = requests;
  const opening = message.sentences[0]?.text ?? "";
  if (!first) return { hits: [], taker: TAKES_IT.test(opening) ? message.signal.author : undefined };
  const specific = requests.filter(({ title }) => !isVague(title));
  const isAboutThread =
    specific.length === 0 && message.isReply && (first.who === "speaker" || message.medium === "chat");
  if (isAboutThread) return { hits: [], taker: first.assignee };
  const kept = specific.length > 0 ? specific : [first];
  return { hits: kept.map((request) => requestHit(message, request, kept)) };
}

/** What a monitor says by mail or chat. Its advice to the reader is no work of its own. */
export function readAlarm(signal: Signal, ownWords: string): Hit[] {
  const message = messageOf(signal, ownWords);
  const fault = headlineOf(message) ?? message.sentences[0];
  return fault ? [reportHit(message, fault)] : [];
}

function headlineOf({ signal, subject, isReply }: Message): Sentence | undefined {
  if (!subject || isReply) return undefined;
  return { quote: excerpt(signal.title, 300), text: subject, block: -1, isItem: false };
}

/** The most severe fault first. Later sentences describe the same one, unless they are items of a list or say otherwise. */
function faultsIn(message: Message, requests: Request[]): Sentence[] {
  const told = message.sentences.flatMap((sentence, at) => {
    const own = requests.filter((request) => request.at === at);
    return own.length === 0 ? sentence : clausesBeside(sentence, own);
  });
  const headline = headlineOf(message);
  if (headline && (isAlarm(message.signal) || faultIn(headline.text) === "stated")) return [headline];
  const faults = told.filter(({ text }) => reportsFault(text));
  if (headline && faults.length === 0 && reportsFault(headline.text)) return [headline];
  const main = faults.find(({ text }) => urgencyOfWords(text) === "critical") ?? faults[0];
  const isAnother = ({ text, isItem }: Sentence): boolean =>
    (isItem && main?.isItem) || /^(?:separately|unrelated)/i.test(text);
  return main ? [main, ...faults.filter((fault) => fault !== main && isAnother(fault))] : [];
}

/** In "Checkout is down, can you look?" and "Can you look, checkout is down", what is not the request. */
function clausesBeside(sentence: Sentence, requests: Request[]): Sentence[] {
  return sentence.text
    .split(/[,;] | [—–-] | (?:so|because) /)
    .filter((clause) => !requests.some(({ title }) => clause.toLowerCase().includes(title.toLowerCase().slice(0, 20))))
    .map((text) => ({ ...sentence, text }));
}

/** A fault and the request to fix it are one piece of work. Any other request is another. */
function aroundFault(message: Message, fault: Sentence, requests: Request[]): Hit[] {
  const report = reportHit(message, fault);
  const isOutage = urgencyOfWords(report.wording) === "critical";
  // In an outage, "roll it back" is one step among several, and must not stand in for the outage itself.
  const related = requests.filter((request) => attends(request) || (!isOutage && remedies(request, fault)));
  const fix = related.find(({ firm, who }) => firm && who !== "anyone") ?? related[0];
  const isMinor = (request: Request): boolean =>
    related.includes(request) && !(request.firm && isSelfContained(request.title));
  const others = requests.filter((request) => request !== fix && !isMinor(request));
  const apart = others.map((request): Hit => ({ ...requestHit(message, request, requests), atMost: "high" }));
  if (!fix) return [{ ...report, ...mentionedOwner(message, others) }, ...apart];
  const request = requestHit(message, fix, [fix]);
  const saysMore = isSelfContained(fix.title) || !attendsToFault(fix.title);
  const leads = fix.firm && saysMore && (isPronoun(fault.text) || !(isOutage || fault.block < 0));
  const { assignee, certain } = request;
  const deadline = request.deadline ?? related.map(({ work }) => deadlineIn(work)).find(Boolean);
  return [leads ? { ...request, fixesFault: true } : { ...report, assignee, certain, deadline }, ...apart];
}

function attends(request: Request): boolean {
  return isVague(request.title) || (attendsToFault(request.title) && !isAside(request));
}

/** A remedy is one of the usual kind, or names what the fault names. */
function remedies({ title, firm }: Request, fault: Sentence): boolean {
  if (!firm || !isSelfContained(title) || isPronoun(fault.text) || REMEDY.test(title)) return true;
  return intersection(words(title), words(fault.text)).some((word) => word.length >= SHORTEST_NAME);
}

/** "@ravi checkout is down" hands the fault to Ravi, unless he is asked for something else. */
function mentionedOwner({ sentences }: Message, requests: Request[]): Pick<Hit, "assignee" | "certain"> {
  const names = sentences.map(({ text }) => mentioned(text));
  const assignee = names.find((name) => name && !requests.some((request) => request.assignee === name));
  return { assignee, certain: assignee !== undefined };
}

function reportHit({ medium, subject, text, sentences }: Message, fault: Sentence): Hit {
  return {
    role: "report",
    medium,
    title: statementTitle(subject && isPronoun(fault.text) ? subject : fault.text),
    quote: fault.quote,
    context: excerpt(text),
    wording: [subject, ...sentences.map((sentence) => sentence.text)].join("\n"),
    certain: false,
  };
}

function isPronoun(statement: string): boolean {
  return /^(?:it|this|that|they)(?:'| is| are| keeps?| has)/i.test(statementTitle(statement));
}
