import type { Signal } from "@muster/schema";
import { maxBy } from "es-toolkit";
import { type Ask, asksIn, attendsToFault, isVague, leansOnContext, orderIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import { type LinearModel, margin } from "./learned/linear.ts";
import { mailFeatures } from "./learned/mail-features.ts";
import { addressee, calledBefore, findPerson, greeted, mentioned } from "./people.ts";
import { plain, type Sentence, sentencesOf } from "./sentences.ts";
import { cut, flawIn, statementTitle, workTitle } from "./title.ts";
import { urgencyOfWords } from "./urgency.ts";
import { isLasting } from "./verbs.ts";

/** People ask at the top or the bottom of a message. The middle of a very long one is pasted. */
const READ_AT_EACH_END = 10_000;
const CONTEXT = 1500;
const NEW_POINT = /^(?:also|and|separately|unrelated|btw|plus|one more|another|second|finally|oh)\b/i;
const SETS_DEADLINE = /\b(?:due|deadline|need(?:s|ed)?|must|expect|ideally|has to)\b|^by /i;

/** A mail or chat message, taken apart. */
interface Message {
  signal: Signal;
  text: string;
  sentences: Sentence[];
  subject: string;
  isReply: boolean;
  /** Whom it asks when a request names nobody. */
  listener?: string;
}

interface Request extends Ask {
  /** The number of its sentence. */
  at: number;
  sentence: Sentence;
  title: string;
  assignee?: string;
}

/** The work in a mail or chat message, and who takes up the work of its thread. */
export function readMessage(signal: Signal, ownWords: string, model: LinearModel): { clues: Clue[]; taker?: string } {
  const message = takeApart(signal, ownWords);
  const stated = statedRequests(message, model);
  const fault = faultIn(message, stated);
  const requests = stated.length === 0 && !fault ? impliedRequests(message, model) : stated;
  if (fault) return { clues: aroundFault(message, fault, requests) };
  const specific = requests.filter(({ title }) => !isVague(title));
  const [first] = requests;
  if (first && specific.length === 0 && message.isReply && (first.who === "speaker" || signal.kind !== "email")) {
    return { clues: [], taker: first.assignee };
  }
  const kept = specific.length > 0 ? specific : requests.slice(0, 1);
  return { clues: kept.map((request) => requestClue(message, request, kept)) };
}

function takeApart(signal: Signal, ownWords: string): Message {
  const isLong = ownWords.length > 2 * READ_AT_EACH_END;
  const text = isLong
    ? `${ownWords.slice(0, READ_AT_EACH_END)}\n${ownWords.slice(-READ_AT_EACH_END)}`.toWellFormed()
    : ownWords;
  const sentences = sentencesOf(text);
  return {
    signal,
    text,
    sentences,
    subject: signal.kind === "email" ? plain(cut(signal.title)) : "",
    isReply: (signal.thread !== undefined && signal.thread !== signal.id) || /^re:/i.test(signal.title),
    listener: addressee(signal, greeted(sentences[0]?.text ?? "")),
  };
}

function statedRequests(message: Message, model: LinearModel): Request[] {
  const requests: Request[] = [];
  let listener = message.listener;
  message.sentences.forEach((sentence, at) => {
    const asks = asksIn(sentence.text);
    for (const ask of asks.length > 0 ? asks : [orderIn(sentence.text) ?? []].flat()) {
      if (ask.who === "listener") listener = ask.name ?? listener;
      const assignee = { speaker: message.signal.author, listener, named: ask.name, anyone: undefined }[ask.who];
      const request = {
        ...ask,
        at,
        sentence,
        title: workTitle(ask.work),
        assignee: addressOf(assignee, message.signal),
      };
      if (isCredible(request, message, model) && !elaborates(request, requests.at(-1))) requests.push(request);
    }
    if (asks.length === 0) listener = mentioned(sentence.text) ?? listener;
  });
  return requests;
}

function addressOf(name: string | undefined, { to = [], cc = [] }: Signal): string | undefined {
  return name && (findPerson(name, [...to, ...cc]) ?? name);
}

function isCredible({ who, name, work, firm, sentence }: Request, { signal }: Message, model: LinearModel): boolean {
  // "Stripe will send the invoice" is news.
  const isNews =
    who === "named" && name && !/@|\b[Cc](?:an|ould) /.test(sentence.text) && addressOf(name, signal) === name;
  if (isNews) return false;
  if (signal.kind !== "email") return true;
  const score = margin(model, mailFeatures(sentence.text));
  return score > 0 || (firm && isLasting(work) && (who !== "speaker" || !leansOnContext(workTitle(work))));
}

/** In "Can you update the docs? We need to add examples. Include the new flow", there is one job. */
function elaborates(request: Request, previous: Request | undefined): boolean {
  if (!previous || request.name || request.who === "speaker" || NEW_POINT.test(request.sentence.text)) return false;
  const isBareOrder = request.sentence.text.startsWith(request.work);
  return isBareOrder || (request.who === "anyone" && request.sentence.block === previous.sentence.block);
}

/** The sentence of a mail that most reads as a request, though it has none of the usual forms. */
function impliedRequests({ signal, sentences, listener }: Message, model: LinearModel): Request[] {
  if (signal.kind !== "email") return [];
  const scored = sentences.map((sentence, at) => ({ sentence, at, score: margin(model, mailFeatures(sentence.text)) }));
  const best = maxBy(scored, ({ score }) => score);
  if (!best || best.score <= 0) return [];
  const { sentence, at } = best;
  return [
    {
      work: sentence.text,
      who: "listener",
      firm: false,
      at,
      sentence,
      title: statementTitle(sentence.text),
      assignee: listener,
    },
  ];
}

function faultIn({ signal, sentences, subject, isReply }: Message, requests: Request[]): Sentence | undefined {
  const told = sentences.map((sentence, at) => {
    // In "Checkout is down, can you look?" the fault is what comes before the request.
    const request = requests.find((other) => other.at === at);
    if (!request) return sentence;
    const before = sentence.text.slice(0, Math.max(0, sentence.text.indexOf(request.work)));
    return { ...sentence, text: /^.*(?=[,;:] | [—–-] | so )/.exec(before)?.[0] ?? "" };
  });
  const headline =
    subject && !isReply ? [{ quote: cut(signal.title).replace(/…$/, ""), text: subject, block: -1 }] : [];
  return [...headline, ...told].find(({ text }) => reportsFault(text));
}

/** A fault and the request to look into it are one piece of work; any other request is another. */
function aroundFault(message: Message, fault: Sentence, requests: Request[]): Clue[] {
  const { text, subject, sentences, signal } = message;
  const tone = `${subject}\n${text}`;
  const isOutage = urgencyOfWords(tone) === "critical";
  const isHeadline = fault.block < 0;
  const isAnaphor = /^(?:it|this|that|they)\b/i.test(statementTitle(fault.text));
  const same = requests.filter(
    ({ title, firm }) => isVague(title) || attendsToFault(title) || !firm || (leansOnContext(title) && !isOutage),
  );
  const others = requests.filter((request) => !same.includes(request));
  const [mending] =
    same.length > 0 || isOutage ? same : others.splice(0, isAnaphor || others[0]?.who === "listener" ? 1 : 0);
  const isSpecific = mending?.firm && !isVague(mending.title) && !leansOnContext(mending.title);
  const main: Clue =
    mending && isSpecific && (isAnaphor || !(isOutage || isHeadline))
      ? { ...requestClue(message, mending, [mending]), mends: true }
      : {
          role: "report",
          medium: signal.kind === "email" ? "mail" : "chat",
          title: statementTitle(isAnaphor && subject ? subject : fault.text),
          quote: fault.quote,
          context: text.slice(0, CONTEXT).toWellFormed(),
          tone,
          certain: mending?.firm ?? false,
          assignee: mending
            ? mending.assignee
            : sentences
                .map((each) => mentioned(each.text))
                .find((name) => name && !others.some((other) => other.assignee === name)),
          deadline: mending && deadlineOf(message, mending, [mending]),
        };
  return [main, ...others.map((request): Clue => ({ ...requestClue(message, request, requests), atMost: "high" }))];
}

function requestClue(message: Message, request: Request, all: Request[]): Clue {
  const { signal, subject, text } = message;
  const passage = passageOf(message, request, all);
  return {
    role: "request",
    medium: signal.kind === "email" ? "mail" : "chat",
    title: withTopic(message, request),
    quote: request.sentence.quote,
    context: (all.length === 1 && text.length <= CONTEXT ? text : passage.map(({ quote }) => quote).join(" "))
      .slice(0, CONTEXT)
      .toWellFormed(),
    tone: [subject, ...passage.map((sentence) => sentence.text)].join("\n"),
    certain: request.firm,
    assignee: request.assignee,
    deadline: deadlineOf(message, request, all),
  };
}

/** The sentences that are about one request: up to the next one, and for the first also those before it. */
function passageOf({ sentences }: Message, request: Request, all: Request[]): Sentence[] {
  const next = all.find(({ at }) => at > request.at);
  return sentences.slice(request === all[0] ? 0 : request.at, next?.at);
}

function deadlineOf(message: Message, request: Request, all: Request[]): string | undefined {
  const { text } = request.sentence;
  const isAlone = !all.some((other) => other !== request && other.at === request.at);
  const nearby = passageOf(message, request, all).filter(
    (each) => each !== request.sentence && SETS_DEADLINE.test(each.text),
  );
  const leadIn = isAlone && !reportsFault(text) ? [text] : [];
  return [request.work, ...leadIn, ...nearby.map((each) => each.text)].map(deadlineIn).find(Boolean);
}

/** "Take a look" says nothing in a queue, so it gets the subject or the sentence before. */
function withTopic({ subject, sentences }: Message, { title, at, sentence }: Request): string {
  if (!isVague(title) && !leansOnContext(title) && !flawIn(title)) return title;
  const topics = [subject, sentences[at - 1]?.text ?? "", sentences[at + 1]?.text ?? ""].map(statementTitle);
  const topic = topics.find((each) => each.length >= 12 && !calledBefore(`${each},`));
  if (topic) return cut(`${title}: ${topic}`);
  return subject || flawIn(title) === undefined ? title : statementTitle(sentence.text);
}
