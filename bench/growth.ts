/** Usage: node bench/growth.ts [SUBJECT…]. Fails if ten times the text costs much more than ten times the CPU time. */

import { answerQuestion } from "@muster/agents/copilot/copilot";
import { orderIn } from "@muster/agents/copilot/orders";
import { maskCredentials } from "@muster/agents/model/credentials";
import { inventedIn, isSupported } from "@muster/agents/model/grounding";
import { readReply } from "@muster/agents/model/reply";
import { inquire } from "@muster/agents/research/agents";
import { citedIn, literal } from "@muster/agents/research/markdown";
import { readQuestion } from "@muster/agents/research/question";
import { offencesOfRequest } from "@muster/agents/research/safety/gate";
import { redact, sanitizeMarkdown } from "@muster/agents/research/safety/screen";
import { triage } from "@muster/agents/triage";
import { batchesOf } from "@muster/agents/verdicts/batches";
import { inert, oneLine } from "@muster/cli/print/text";
import { reveal } from "@muster/core/approvals/payload";
import { termsOf, wordsSought } from "@muster/core/indexing";
import { builtInInterpreter, builtInJudge } from "@muster/judge/built-in";
import { defaultSettings, type Signal } from "@muster/schema";
import { LONGEST_QUESTION } from "@muster/schema/operations/research";
import { mailText } from "@muster/sources/mail/new-text";
import { z } from "zod";

/** Several steps, since a pattern that reads only the start of a text would hide behind that cut. */
const SIZES = [2000, 20_000, 200_000];
/** A quadratic pattern costs a hundred times as much. */
const MOST_GROWTH = 30;
const TOO_QUICK_TO_JUDGE_MS = 60;

const now = "2027-01-04T09:00:00.000Z";
const options = { now, settings: defaultSettings("UTC"), owner: "mina", mailText, judge: builtInJudge };

function signalOf(kind: Signal["kind"], body: string, id = "1"): Signal {
  const title = kind === "message" || kind === "note" ? "" : body.slice(0, 1000);
  return { source: kind, id, kind, title, body, at: now, state: "open", author: "ravi", to: ["mina"] };
}

/** Extract, Fuse, Audit, Rank and Plan. The second signal gives Fuse something to compare with. */
function triaged(kind: Signal["kind"], opening = ""): (text: string) => unknown {
  return (text) => {
    const signals = [signalOf(kind, opening + text), signalOf("issue", "Checkout returns 500 on db-1", "2")];
    return triage({ signals: signals.map((signal) => ({ signal })), members: [] }, options);
  };
}

const { plan } = await triage({ signals: [], members: [] }, options);
const none = async (): Promise<never[]> => [];
const tools = { search: none, interpreter: builtInInterpreter, zone: "UTC" };
const emptyReader = {
  ...{ ...tools, list: none, tally: none, ready: none, asker: "mina", members: [], now },
  ...{ isMember: () => false, task: async () => undefined, plan: async () => plan },
};

/** For what the API takes only a few thousand characters of, the first step is enough. */
function ofQuestions(subject: (text: string) => unknown): (text: string) => unknown {
  return (text) => text.length < 10 * LONGEST_QUESTION && subject(text);
}

const subjects: Record<string, (text: string) => unknown> = {
  issue: triaged("issue"),
  pull_request: triaged("pull_request"),
  alert: triaged("alert"),
  note: triaged("note"),
  email: triaged("email", "Could you please fix "),
  message: triaged("message", "@mina can you fix "),
  minutes: triaged("meeting", "Action items:\n- Ravi: fix "),
  transcript: triaged("meeting", "Mina: Hello.\nRavi: Hello.\nMina: Any news?\nRavi: I will fix "),
  batches: (text) =>
    batchesOf(
      [[{ signal: signalOf("email", text), number: 1, owner: null, started: now, received_at: now }]],
      () => undefined,
      mailText,
    ),
  search: (text) => [termsOf(text), wordsSought(text)],
  masking: (text) => [maskCredentials(text), redact(text), sanitizeMarkdown(text)],
  printing: (text) => [inert(text), oneLine(text), reveal(text), literal(text)],
  reply: (text) => readReply(`{"items": [${text}`, z.unknown()),
  grounding: (text) => [inventedIn(text, text), isSupported(text, text), citedIn(text)],
  question: ofQuestions((text) => [readQuestion(text), offencesOfRequest(text), orderIn(`add a P1 ${text}`)]),
  chat: ofQuestions((text) =>
    answerQuestion({ question: text, history: [], reader: emptyReader, model: async () => undefined, tell: () => {} }),
  ),
  research: (text) => {
    const documents = [{ name: "log", text: `The export failed because ${text}` }];
    const brief = { question: "Why did the export fail?", background: "", audience: "technical", words: 300 } as const;
    return inquire({ ...brief, documents }, tools);
  },
};

const fillers = [
  ...[
    " ",
    "\n",
    " \n",
    "a",
    "A",
    "1",
    "語",
    "\u0301",
    ".",
    "-",
    "_",
    "*",
    "#",
    "`",
    '"',
    "(",
    "[",
    "<",
    "@",
    "/",
    "\\",
  ],
  ...["a ", "Ab ", "aB", "1 ", "1.", "a.", "a-", "a/", "a: ", "a@", "a, ", "> ", "- ", "a.\n", "[a](", "<!--", "```\n"],
  ...[
    "http://",
    "AB-1 ",
    "#1 ",
    "not ",
    "please ",
    "can you ",
    "by Friday ",
    "is down ",
    "password ",
    "blocked by ",
    "eyJ",
  ],
  "\tat a.b(c.js:1)\n",
];

async function cpuMs(work: () => unknown): Promise<number> {
  const before = process.threadCpuUsage();
  await work();
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1000;
}

/** The first step at which the cost jumps, in words. */
async function jumpOf(subject: (text: string) => unknown, filler: string): Promise<string | undefined> {
  let smaller = Number.POSITIVE_INFINITY;
  for (const size of SIZES) {
    const cost = (): Promise<number> => cpuMs(() => subject(`a${"".padEnd(size, filler)}!`));
    const jumps = (ms: number): boolean => ms > TOO_QUICK_TO_JUDGE_MS && ms > smaller * MOST_GROWTH;
    const first = await cost();
    // A collection of garbage may have fallen into the first try.
    const ms = jumps(first) ? await cost() : first;
    if (jumps(ms)) return `${smaller.toFixed(1)} ms, then ${ms.toFixed(0)} ms for ${size} characters`;
    smaller = ms;
  }
  return undefined;
}

const chosen = Object.entries(subjects).filter(([name]) => process.argv.length < 3 || process.argv.includes(name));
let jumps = 0;
for (const [name, subject] of chosen) {
  for (const filler of fillers) {
    const jump = await jumpOf(subject, filler);
    if (!jump) continue;
    console.log(`${name} with ${JSON.stringify(filler)}: ${jump}`);
    jumps++;
  }
}
console.log(
  `${chosen.length * fillers.length} awkward texts at ${SIZES.length} sizes: ${jumps} grow faster than their size`,
);
process.exitCode = jumps ? 1 : 0;
