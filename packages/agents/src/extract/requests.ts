import type { Signal } from "@muster/schema";
import { maxBy } from "es-toolkit";
import { type LinearModel, margin } from "../language/linear.ts";
import { excerpt, plain, type Sentence, sentencesOf } from "../language/sentences.ts";
import { isCommand, isLasting, soundsLikeWork } from "../language/verbs.ts";
import { asksIn, isCourtesy, type RequestPhrase } from "./asks.ts";
import { urgencyOfWords } from "./classify.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import type { Hit } from "./hits.ts";
import { mailFeatures } from "./learned/models.ts";
import { orderIn } from "./orders.ts";
import { addressee, findPerson, greeted, mentioned } from "./people.ts";
import { cut, flawIn, isSelfContained, isVague, leadIn, statementTitle, withTopic, workTitle } from "./title.ts";

/** People ask at the top or the bottom of a message. The middle of a very long one is pasted. */
const READ_AT_EACH_END = 10_000;

/** A mail or chat message, taken apart. */
export interface Message {
  signal: Signal;
  medium: "mail" | "chat";
  text: string;
  sentences: Sentence[];
  subject: string;
  isReply: boolean;
  /** Whom it asks when a request names nobody. */
  listener?: string;
}

export function messageOf(signal: Signal, ownWords: string): Message {
  const isLong = ownWords.length > 2 * READ_AT_EACH_END;
  const ends = [excerpt(ownWords, READ_AT_EACH_END), ownWords.slice(-READ_AT_EACH_END).toWellFormed()];
  const text = isLong ? ends.join("\n") : ownWords;
  const sentences = sentencesOf(text);
  return {
    signal,
    medium: signal.kind === "email" ? "mail" : "chat",
    text,
    sentences,
    subject: signal.kind === "message" ? "" : plain(excerpt(signal.title, 300)),
    isReply: (signal.thread !== undefined && signal.thread !== signal.id) || /^re:/i.test(signal.title),
    listener: addressee(signal, greeted(sentences[0]?.text ?? "")),
  };
}

const NEW_POINT = /^(?:also|and|separately|unrelated|btw|plus|one more|another|second|finally|oh)\b/i;
/** A list is the steps of one job, unless it is announced as several. */
const LISTS_JOBS =
  /\b(?:few|couple(?: of)?|two|three|four|some|these|following) (?:\w+ )?(?:things|tasks|items|asks|requests)\b/i;
/** "I'll forward it" is usually done before the mail is read. */
const PASSES_ON = /^(?:forward|send (?:it|that|them))\b/i;
const SETS_DEADLINE = /\b(?:due|deadline|need(?:s|ed)?|must|expect|ideally|has to)\b|^by /i;

/** An ask in its place in a message. */
export interface Request extends RequestPhrase {
  /** The number of its sentence. */
  at: number;
  sentence: Sentence;
  title: string;
  assignee?: string;
}

/** The requests and commitments that have one of the usual forms. */
export function statedRequests(message: Message, model: LinearModel): Request[] {
  const { signal, sentences } = message;
  const requests: Request[] = [];
  const listsJobs = LISTS_JOBS.test(message.text);
  let listener = message.listener;
  sentences.forEach((sentence, at) => {
    const asks = asksIn(sentence.text);
    if (asks.length === 0) listener = mentioned(sentence.text) ?? listener;
    const isJob = listsJobs && sentence.isItem;
    for (const ask of asks.length > 0 ? asks : orderIn(sentence.text)) {
      if (ask.who === "listener") listener = ask.name ?? listener;
      const name = { speaker: signal.author, listener, named: ask.name, anyone: message.listener }[ask.who];
      const assignee = name && (recipient(name, signal) ?? name);
      const request = { ...ask, at, sentence, title: workTitle(ask.work), assignee };
      if (isJob) requests.push({ ...request, firm: true });
      else if (isCredible(request, message, model) && !elaborates(request, requests.at(-1))) requests.push(request);
    }
  });
  return requests;
}

/** The sentence of a mail that most reads as a request, though it has none of the usual forms. */
export function impliedRequests({ medium, sentences, listener }: Message, model: LinearModel): Request[] {
  if (medium !== "mail") return [];
  const scored = sentences
    .map((sentence, at) => ({ sentence, at, score: margin(model, mailFeatures(sentence.text)) }))
    .filter(({ sentence, score }) => score > 0 && !isCourtesy(sentence.text));
  const best = maxBy(scored, ({ score }) => score);
  if (!best) return [];
  const { sentence, at } = best;
  const title = cut(statementTitle(sentence.text) + (sentence.text.endsWith("?") ? "?" : ""));
  return [{ work: sentence.text, who: "listener", firm: false, at, sentence, title, assignee: listener }];
}

function recipient(name: string, { to = [], cc = [] }: Signal): string | undefined {
  return findPerson(name, [...to, ...cc]);
}

function isCredible(request: Request, { signal, medium, subject }: Message, model: LinearModel): boolean {
  const { who, name = "", work, firm, sentence, title } = request;
  // "Stripe will send the invoice" is news.
  if (who === "named" && !/@|\b[Cc](?:an|ould) /.test(sentence.text) && !recipient(name, signal)) return false;
  if (request.isForeign) return true;
  if (medium === "chat") return who !== "speaker" || isVague(title) || soundsLikeWork(work);
  const isPlain =
    firm &&
    isLasting(work) &&
    !(who === "speaker" && PASSES_ON.test(work)) &&
    (isSelfContained(title) || subject !== "");
  return isPlain || margin(model, mailFeatures(sentence.text)) > 0;
}

/** "Can you update the docs? We need to add examples. Include the new flow." is one job. */
function elaborates({ name, who, firm, work, sentence }: Request, previous: Request | undefined): boolean {
  if (!previous || name || who === "speaker" || NEW_POINT.test(sentence.text)) return false;
  if (who === "anyone") return !firm || sentence.block === previous.sentence.block;
  const isStep = sentence.isItem && !previous.sentence.isItem;
  return isStep || sentence.text.startsWith(work);
}

/** One of the requests in `all`, with what its message says about it. */
export function requestHit(message: Message, request: Request, all: Request[]): Hit {
  const passage = passageOf(message, request, all);
  return {
    role: "request",
    medium: message.medium,
    title: titleOf(message, request),
    quote: request.sentence.quote,
    context: excerpt(all.length === 1 ? message.text : passage.map(({ quote }) => quote).join(" ")),
    wording: [message.subject, ...passage.map(({ text }) => text)].join("\n"),
    certain: request.firm && request.who !== "anyone",
    assignee: request.assignee,
    deadline: deadlineOf(request, passage, all),
    atMost: isAftermath(message, request) ? "high" : undefined,
  };
}

/** "Send the post-mortem" is no outage, though the mail's subject is still "Re: Production is down". */
function isAftermath({ isReply, subject, text }: Message, { title }: Request): boolean {
  return isReply && subject !== "" && isSelfContained(title) && urgencyOfWords(text) !== "critical";
}

/** It says that it has nothing to do with what came before. */
export function isAside({ before = "", sentence }: Request): boolean {
  return /\b(?:also|separately|unrelated)\b/i.test(sentence.text.slice(0, before.length + 30));
}

/** The sentences that are about one request: up to the next one, and for the first also those before it. */
function passageOf({ sentences }: Message, request: Request, all: Request[]): Sentence[] {
  const isFirst = request === all[0] && !isAside(request);
  return sentences.slice(isFirst ? 0 : request.at, all.find(({ at }) => at > request.at)?.at);
}

function deadlineOf(request: Request, passage: Sentence[], all: Request[]): string | undefined {
  const own = deadlineIn(request.work);
  if (own || all.some((other) => other !== request && other.at === request.at)) return own;
  return passage
    .filter((sentence) => sentence === request.sentence || SETS_DEADLINE.test(sentence.text))
    .map(({ text }) => ({ text, deadline: deadlineIn(text) }))
    .find(({ text, deadline }) => deadline && !reportsFault(text))?.deadline;
}

function titleOf({ subject, sentences, medium }: Message, request: Request): string {
  const { title, at, sentence } = request;
  if (isSelfContained(title) && !flawIn(title)) return title;
  if (isVague(title) && isCommand(statementTitle(subject))) return statementTitle(subject);
  const nearby = [leadIn(request), sentences[at - 1]?.text, sentences[at + 1]?.text].filter(
    (text) => text && !greeted(text) && asksIn(text).length === 0,
  );
  const placed = withTopic(title, [subject, ...nearby]);
  return medium === "mail" && flawIn(placed) ? statementTitle(sentence.text) : placed;
}
