// Turns the labelled data into the numbers that train.py reads, with the code that the judge uses on users' text.
// Usage: node train/prepare.ts SOURCES WORK
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { crc32 } from "node:zlib";
import { isTalk, type Talk } from "@muster/agents/extract/conversations";
import { gistOf } from "@muster/agents/extract/passages";
import { itemGist } from "@muster/agents/language/gist";
import { plain } from "@muster/agents/language/sentences";
import { type Tokens, Vocabulary } from "@muster/judge/tokens";
import { type Window, windowsOf } from "@muster/judge/windows";
import { levels, ownerForms, type Signal, taskTypes } from "@muster/schema";
import { chunk, partition, sortBy, uniq } from "es-toolkit";
import { readAnswers } from "./answers.ts";
import { type Batch, type Finding, LabelledTalk, type Quote, readBatches, talkIn } from "./labels.ts";
import { amongOthers, readMeetings, readOutages, readRequests } from "./public.ts";
import { readQuestions } from "./questions.ts";
import { isHeldOut } from "./split.ts";

const [sources = "", work = ""] = process.argv.slice(2);
const vocabulary = new Vocabulary(join(work, "weights"));

/** No loss is taken on it. */
const UNKNOWN = -100;
/** The text says nothing of it. */
const ABSENT = -1;
/** Most of a long meeting holds no work, and short windows let training pass over more of that. */
const MEETING_WINDOW = 48;
/** A written chat this long is a channel and no thread. */
const CHANNEL_LENGTH = 15;

/** How labels quote an owner who is not named. */
const SPEAKER = /^(?:i|me|my|mine|myself|ill|im|i'\w+|i .*|on it|will do|will|taking .*|let me|leave it .*)$/i;
const ADDRESSEE = /^(?:you|u|your|yours|you'\w+)$/i;

/** Chat that was written as threads, but mixed in a channel. The judge must not take neighbours for one topic. */
function writtenTalk({ name, lines }: Batch, variant: number): Talk<Signal>[] {
  const dice = ([{ id }]: Talk<Signal>): number => crc32(name + id) + variant;
  const talk = lines.filter(([first]) => isTalk(first));
  const [mixed, alone] = partition(
    talk,
    (line) => line[0].kind === "message" && line.length <= 4 && dice(line) % 2 === 0,
  );
  const channels = [...chunk(sortBy(mixed, [dice]), 10).map((group) => group.flat()), ...alone.filter(isChannel)];
  for (const line of talk) for (const signal of line) signal.thread = line[0].id;
  for (const signal of channels.flat()) signal.thread = undefined;
  return [...channels, ...alone.filter((line) => !isChannel(line))] as Talk<Signal>[];
}

function isChannel(line: Talk<Signal>): boolean {
  return line[0].kind === "message" && line.length >= CHANNEL_LENGTH;
}

function examplesOf(talk: LabelledTalk, window: Window, findings: Finding[]): object {
  const { texts } = window;
  const tokens = texts.map((text) => vocabulary.tokensOf(text));
  const placesOf = (quote: Quote): number[] =>
    talk
      .passagesOf(quote)
      .map((index) => window.indexes.indexOf(index))
      .filter((place) => place >= 0);

  /** A passage, and the first tokens of the first and last word. */
  function spanOf(quote: Quote | undefined, isLabelled: boolean): number[] {
    if (!quote) return [isLabelled ? ABSENT : UNKNOWN, UNKNOWN, UNKNOWN];
    const [place = UNKNOWN] = placesOf(quote);
    const [text, words] = [texts[place] ?? "", plain(quote.text)];
    const whole = new RegExp(`(?<!\\w)${RegExp.escape(words)}(?!\\w)`).exec(text)?.index;
    const start = whole ?? text.indexOf(words);
    if (start < 0) return [place, UNKNOWN, UNKNOWN];
    const { bounds, shapes } = tokens[place] as Tokens;
    const covered = bounds.flatMap(([from, to], at) =>
      shapes[at] && to > start && from < start + words.length ? at : [],
    );
    return [place, covered[0] ?? UNKNOWN, covered.at(-1) ?? UNKNOWN];
  }

  const found = findings.flatMap((finding) => {
    const { evidence, settled, problem, state, title, level, type, owner, due, about } = finding;
    // A subject is no evidence, so it can give a title only its topic.
    const isSubject = finding.phrase?.start === -1;
    const [phrase, topic] = isSubject ? [undefined, finding.phrase] : [finding.phrase, finding.topic];
    const places = uniq([...evidence, ...(settled ? [settled] : []), ...(phrase ? [phrase] : [])].flatMap(placesOf));
    if (!places.some(Boolean)) return [];
    return {
      problem: level ? problem : null,
      done: state === "done",
      evidence: places.filter(Boolean),
      about: about?.flatMap((signal) => placesOf({ signal, start: 0, text: signal.body })) ?? null,
      level: level ? levels.indexOf(level) : UNKNOWN,
      type: type ? taskTypes.indexOf(type) : UNKNOWN,
      owner_form: owner ? ownerForms.indexOf(ownerFormOf(owner)) : UNKNOWN,
      spans: [spanOf(phrase, false), spanOf(topic, !!phrase), spanOf(owner, !!title), spanOf(due, !!title)],
    };
  });
  const { facts, places } = window;
  return {
    ids: tokens.map(({ ids }) => ids),
    shapes: tokens.map(({ shapes }) => shapes),
    facts,
    places,
    findings: found,
  };
}

function ownerFormOf({ text }: Quote): (typeof ownerForms)[number] {
  if (SPEAKER.test(plain(text))) return "speaker";
  return ADDRESSEE.test(plain(text)) ? "addressee" : "named";
}

const windows: object[] = [];
const gists: object[] = [];

/** Epochs take the variants in turn. What has none is in each of them. */
interface Use {
  held_out: boolean;
  variant?: number;
}

function add(batch: Batch, conversations: Talk<Signal>[], use: Use, size?: number): void {
  const origin = { batch: batch.name, variant: null, ...use };
  const addGist = (problem: string, view: string, text: string, conversation = ""): void => {
    if (!use.variant) gists.push({ ...origin, problem, view, conversation, ids: vocabulary.tokensOf(text).ids });
  };
  for (const signals of conversations) {
    const talk = new LabelledTalk(signals);
    const findings = batch.findings.filter(({ evidence }) => evidence.some(({ signal }) => signals.includes(signal)));
    for (const window of windowsOf(talk.conversation, size))
      windows.push({ ...origin, ...examplesOf(talk, window, findings) });
    for (const { problem, evidence, phrase, level } of findings) {
      const passages = [...(phrase ? [phrase] : []), ...evidence].flatMap((quote) => talk.passagesOf(quote));
      const conversation = signals[0].thread ?? (signals[0].kind === "message" ? "" : signals[0].id);
      if (level && passages.length > 0) addGist(problem, "talk", gistOf(talk.conversation, passages), conversation);
    }
  }
  for (const {
    problem,
    title,
    evidence: [quote],
  } of batch.findings) {
    if (quote && !isTalk(quote.signal)) addGist(problem, "item", itemGist(quote.signal));
    if (title) addGist(problem, "title", title);
  }
}

const batches = readBatches(sources);
const answers = readAnswers(batches, vocabulary);
for (const batch of batches) {
  const held_out = isHeldOut(batch.name);
  if (batch.name.startsWith("written/"))
    for (const variant of [0, 1]) add(batch, writtenTalk(batch, variant), { held_out, variant });
  else add(batch, batch.name.startsWith("labels/chat") ? talkIn(batch.lines.flat()) : batch.lines, { held_out });
}
const labelled = join(sources, "labelled");
for (const batch of readMeetings(labelled))
  add(batch, batch.lines, { held_out: isHeldOut(batch.name, 5) }, MEETING_WINDOW);

// Each sentence is seen alone and among others, so that the judge does not lean on how long a message is.
const [tested, requests] = partition(readRequests(labelled), ({ name }) => isHeldOut(name, 5));
const outages = readOutages(labelled);
for (const batch of tested) add(batch, batch.lines, { held_out: true });
for (const batch of [...requests, ...outages]) add(batch, batch.lines, { held_out: false, variant: 0 });
for (const batch of amongOthers(requests, outages)) add(batch, batch.lines, { held_out: false, variant: 1 });

for (const [name, rows] of Object.entries({ windows, gists, answers, questions: readQuestions(vocabulary) })) {
  writeFileSync(join(work, `${name}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  console.log(`${rows.length} ${name}`);
}
