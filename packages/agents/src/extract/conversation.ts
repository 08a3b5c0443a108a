import type { Signal } from "@muster/schema";
import { intersection } from "es-toolkit";
import type { LinearModel } from "../language/linear.ts";
import { words } from "../language/words.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { faultIn, reportsFault } from "./faults.ts";
import { type Message, messageOf } from "./message.ts";
import { isAlarm } from "./noise.ts";
import { mentioned } from "./people.ts";
import { attendsToFault, isSelfContained, isVague } from "./reference.ts";
import { impliedRequests, isAside, type Request, requestClue, statedRequests } from "./requests.ts";
import { excerpt, type Sentence } from "./sentences.ts";
import { statementTitle } from "./title.ts";
import { urgencyOfWords } from "./urgency.ts";

export interface Heard {
  clues: Clue[];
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
export function readMessage(signal: Signal, ownWords: string, model: LinearModel): Heard {
  const message = messageOf(signal, ownWords);
  const heard = hear(message, model);
  const headline = headlineOf(message);
  // "Please review the contract" as the subject, and "See attached" below.
  const isAllInSubject =
    heard.clues.length === 0 && headline && statedRequests({ ...message, sentences: [headline] }, model).length > 0;
  return isAllInSubject ? hear({ ...message, sentences: [headline, ...message.sentences] }, model) : heard;
}

function hear(message: Message, model: LinearModel): Heard {
  const stated = statedRequests(message, model);
  const [fault, ...further] = faultsIn(message, stated);
  if (fault) {
    const reports = further.map((other) => ({ ...reportClue(message, other), tone: other.text, context: other.quote }));
    return { clues: [...aroundFault(message, fault, stated), ...reports] };
  }
  const requests = stated.length > 0 ? stated : impliedRequests(message, model);
  const [first] = requests;
  if (!first)
    return { clues: [], taker: TAKES_IT.test(message.sentences[0]?.text ?? "") ? message.signal.author : undefined };
  const specific = requests.filter(({ title }) => !isVague(title));
  const isAboutThread =
    specific.length === 0 && message.isReply && (first.who === "speaker" || message.medium === "chat");
  if (isAboutThread) return { clues: [], taker: first.assignee };
  const kept = specific.length > 0 ? specific : [first];
  return { clues: kept.map((request) => requestClue(message, request, kept)) };
}

/** What a monitor says by mail or chat. Its advice to the reader is no work of its own. */
export function readAlarm(signal: Signal, ownWords: string): Clue[] {
  const message = messageOf(signal, ownWords);
  const fault = headlineOf(message) ?? message.sentences[0];
  return fault ? [reportClue(message, fault)] : [];
}

function headlineOf({ signal, subject, isReply }: Message): Sentence | undefined {
  return subject && !isReply
    ? { quote: excerpt(signal.title, 300), text: subject, block: -1, isItem: false }
    : undefined;
}

/** The gravest fault first. Later sentences describe the same one, unless they are items of a list or say otherwise. */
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

/** A fault and the request to mend it are one piece of work. Any other request is another. */
function aroundFault(message: Message, fault: Sentence, requests: Request[]): Clue[] {
  const report = reportClue(message, fault);
  const isOutage = urgencyOfWords(report.tone) === "critical";
  // In an outage, "roll it back" is one step among several, and must not stand in for the outage itself.
  const related = requests.filter((request) => attends(request) || (!isOutage && remedies(request, fault)));
  const mending = related.find(({ firm, who }) => firm && who !== "anyone") ?? related[0];
  const isMinor = (request: Request): boolean =>
    related.includes(request) && !(request.firm && isSelfContained(request.title));
  const others = requests.filter((request) => request !== mending && !isMinor(request));
  const apart = others.map((request): Clue => ({ ...requestClue(message, request, requests), atMost: "high" }));
  if (!mending) return [{ ...report, ...calledOut(message, others) }, ...apart];
  const request = requestClue(message, mending, [mending]);
  const saysMore = isSelfContained(mending.title) || !attendsToFault(mending.title);
  const leads = mending.firm && saysMore && (isPronoun(fault.text) || !(isOutage || fault.block < 0));
  const { assignee, certain } = request;
  const deadline = request.deadline ?? related.map(({ work }) => deadlineIn(work)).find(Boolean);
  return [leads ? { ...request, mends: true } : { ...report, assignee, certain, deadline }, ...apart];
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
function calledOut({ sentences }: Message, requests: Request[]): Pick<Clue, "assignee" | "certain"> {
  const names = sentences.map(({ text }) => mentioned(text));
  const assignee = names.find((name) => name && !requests.some((request) => request.assignee === name));
  return { assignee, certain: assignee !== undefined };
}

function reportClue({ medium, subject, text, sentences }: Message, fault: Sentence): Clue {
  return {
    role: "report",
    medium,
    title: statementTitle(subject && isPronoun(fault.text) ? subject : fault.text),
    quote: fault.quote,
    context: excerpt(text),
    tone: [subject, ...sentences.map((sentence) => sentence.text)].join("\n"),
    certain: false,
  };
}

function isPronoun(statement: string): boolean {
  return /^(?:it|this|that|they)(?:'| is| are| keeps?| has)/i.test(statementTitle(statement));
}
