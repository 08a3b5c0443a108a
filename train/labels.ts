import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { conversationsIn, type Talk } from "@muster/agents/extract/conversations";
import { conversationOf } from "@muster/agents/extract/passages";
import type { Conversation, Level, Signal, SignalKind, TaskType } from "@muster/schema";
import { MINUTE, toInstant } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { memoize } from "es-toolkit";

/** A message's place in its conversation, or -1 for the subject, and offsets in code points. */
type Span = [message: number, start: number, end: number];

const SPAN_FIELDS = ["settled", "owner", "due", "phrase", "topic"] as const;

type Spans<Place> = { evidence: Place[] } & { [Field in (typeof SPAN_FIELDS)[number]]?: Place };

interface Label {
  problem: string;
  title?: string;
  state: "open" | "done";
  level?: Level;
  type?: TaskType;
}

/** The further messages that discuss a finding, where that was labelled. */
interface Discussed<Message> {
  about?: Message[];
}

/** A line of a file in `data`. The README has the format. */
interface Line {
  kind?: keyof typeof KINDS;
  title?: string;
  corpus?: string;
  messages: string[] | [author: string, text: string][];
  findings: (Label & Spans<Span> & Discussed<number>)[];
}

/** Words of a signal's body, from `start`, or of its title if that is -1. */
export interface Quote {
  signal: Signal;
  start: number;
  text: string;
}

export type Finding = Label & Spans<Quote> & Discussed<Signal>;

/** One file: a team over a few days, or a stretch of a corpus. */
export interface Batch {
  name: string;
  /** The signals of each line. */
  lines: Talk<Signal>[];
  findings: Finding[];
}

const KINDS = {
  chat: "message",
  mail: "email",
  notes: "meeting",
  transcript: "meeting",
  issue: "issue",
  alert: "alert",
} satisfies Record<string, SignalKind>;

export function readLines<Row>(path: string): Row[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** The lines of all files in a folder of `data`. */
export function linesIn(name: string): string[] {
  const folder = join(import.meta.dirname, "data", name);
  return readdirSync(folder)
    .sort()
    .flatMap((file) => readFileSync(join(folder, file), "utf8").trimEnd().split("\n"));
}

const readCorpus = memoize((path: string): Map<string, Signal> => {
  const rows = readLines<Signal>(path).map((row) => ({ ...row, title: row.title ?? "", state: "open" as const }));
  return new Map(rows.map((row) => [row.id, { ...row, at: toInstant(Date.parse(row.at ?? WRITTEN_AT)) }]));
});

const WRITTEN_AT = "2027-01-04T08:00:00Z";

function signalsOf(line: Line, number: number, sources: string): Signal[] {
  const { corpus, kind = "chat", title = "", messages } = line;
  if (corpus)
    return messages.map((id) => readCorpus(join(sources, "corpus", `${corpus}.jsonl`)).get(`${id}`) as Signal);
  const signals = messages.map(([author, body = ""], index) => ({
    source: kind,
    id: `${number}.${index}`,
    thread: `${number}.0`,
    kind: KINDS[kind],
    title: kind === "chat" ? "" : title,
    body,
    author: author || `writer${number}`,
    at: toInstant(Date.parse(WRITTEN_AT) + (5 * number + index) * MINUTE),
    state: "open" as const,
  }));
  const [first] = signals;
  if (kind !== "transcript" || !first) return signals;
  return [{ ...first, body: signals.map(({ author, body }) => `${author}: ${body}`).join("\n") }];
}

function quoteOf([message, start, end]: Span, line: Line, signals: Signal[]): Quote {
  const signal = signals[line.kind === "transcript" ? 0 : Math.max(0, message)] as Signal;
  const whole = message < 0 ? signal.title : line.corpus ? signal.body : (line.messages[message]?.[1] ?? "");
  const characters = [...whole];
  const offset = message < 0 ? -1 : signal.body.indexOf(whole) + characters.slice(0, start).join("").length;
  return { signal, start: offset, text: characters.slice(start, end).join("") };
}

/** `sources` is the folder that holds `corpus`. */
export function readBatches(sources: string): Batch[] {
  const data = join(import.meta.dirname, "data");
  const files = readdirSync(data, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".jsonl"));
  return files.sort().map((file) => {
    const batch: Batch = { name: file.replace(".jsonl", ""), lines: [], findings: [] };
    readLines<Line>(join(data, file)).forEach((line, number) => {
      const signals = signalsOf(line, number, sources);
      batch.lines.push(signals as Talk<Signal>);
      for (const finding of line.findings) {
        const quote = (span: Span): Quote => quoteOf(span, line, signals);
        const quotes = SPAN_FIELDS.map((field) => [field, finding[field] && quote(finding[field])]);
        const [evidence, about] = [finding.evidence.map(quote), finding.about?.map((place) => signals[place])];
        batch.findings.push({ ...finding, ...Object.fromEntries(quotes), evidence, about });
      }
    });
    return batch;
  });
}

/** A conversation, and the way from labelled words to its passages. */
export class LabelledTalk {
  readonly conversation: Conversation;
  readonly #signals: Signal[];
  readonly #starts: number[] = [];

  constructor(signals: Talk<Signal>) {
    this.conversation = conversationOf(signals, mailText);
    this.#signals = signals;
    const read = signals.map(() => 0);
    for (const { message, quote, form } of this.conversation.passages) {
      const start = form === "subject" ? -1 : (signals[message]?.body.indexOf(quote, read[message]) ?? -1);
      if (start >= 0) read[message] = start + quote.length;
      this.#starts.push(start);
    }
  }

  /** Those that share at least half of the shorter of the two. */
  passagesOf({ signal, start, text }: Quote): number[] {
    const place = this.#signals.indexOf(signal);
    if (place < 0 || start < 0) return place < 0 ? [] : [0];
    return this.conversation.passages.flatMap(({ message, quote }, index) => {
      const from = this.#starts[index] as number;
      const shared = Math.min(start + text.length, from + quote.length) - Math.max(start, from);
      return message === place && from >= 0 && shared >= Math.min(text.length, quote.length) / 2 ? [index] : [];
    });
  }
}

export function talkIn(signals: Signal[]): Talk<Signal>[] {
  const conversations = conversationsIn(signals.map((signal) => ({ signal, owner: null })));
  return conversations.map((talk) => talk.map(({ signal }) => signal) as Talk<Signal>);
}
