import { mentions, phrases } from "../language/pattern.ts";
import type { Dimension, DimensionName, Report } from "./dimensions.ts";

interface Topic {
  /** Whole words, as a piece of a regular expression. */
  cue: string;
  /** Each takes the place of a dimension's general question. */
  questions: Partial<Record<DimensionName, string>>;
  /** What anyone needs to know of such a task, and the sign that it has been said. */
  essential?: { question: string; answered: RegExp };
}

/** The first whose cue is in the title counts, or else the first whose cue opens the text. */
const topics: readonly Topic[] = [
  {
    cue: "certs?|certificates?|tls|ssl",
    essential: {
      question: "Which domain is the certificate for, and when does it expire?",
      answered: /\w\.[a-z]{2,}\b/,
    },
    questions: {
      steps: "Which client rejects the certificate, and since when?",
      logs: "What does the TLS handshake report?",
    },
  },
  {
    cue: "databases?|db|postgres(?:ql)?|mysql|mongo(?:db)?|redis|replicas?|sql",
    essential: {
      question: "Which database cluster is it?",
      answered: /\b(?:cluster|instance|host)[:=] ?\w|\b[a-z]{1,30}-(?:db|\d)|\bdb-\w/i,
    },
    questions: {
      steps: "Which query or operation is affected, and since when?",
      logs: "What do the database's log and its slow query log show for that time?",
    },
  },
  {
    cue: "vulnerab\\w+|cve|xss|csrf|injection|exploit\\w*",
    questions: {
      steps: "How can it be exploited, and is there a sign that it has been?",
      environment: "Which versions are vulnerable, and do any of them run in production?",
      severity: "Which data or accounts are exposed?",
    },
  },
  {
    cue: "log ?ins?|sign[ -]?ins?|sso|oauth|authentication|passwords?",
    questions: {
      steps: "Which way of signing in fails, and at which step?",
      severity: "Are all accounts affected, or only some?",
    },
  },
  {
    cue: "payments?|checkout|invoices?|billing|refunds?",
    questions: {
      steps: "Which order or transaction shows it, and with which payment method?",
      logs: "What did the payment provider answer?",
      severity: "How many payments are affected, and was anyone charged wrongly?",
    },
  },
  {
    cue: "builds?|ci|pipelines?|deploy(?:s|ments?)?|flaky",
    questions: {
      steps: "Which job fails, and which commit was the last to pass?",
      logs: "Where is the log of a failed run?",
      environment: "On which branch and runner does it happen?",
    },
  },
  {
    cue: "memory|oom|disk|cpu|leaks?",
    questions: {
      steps: "How fast does usage grow, and under what load?",
      logs: "Is there a usage graph, a profile or a heap dump?",
      environment: "Which service and host is it?",
    },
  },
  {
    cue: "slow\\w*|latency|time-?outs?|tim(?:es|ed|ing) out|performance",
    questions: {
      steps: "Which request is slow, with how much data, and since when?",
      logs: "Is there a trace or a profile of a slow request?",
      expected: "How long does it take, and how long may it take?",
    },
  },
  {
    cue: "mobile|ios|android|iphone|ipad",
    questions: { environment: "On which device, system version and app version?" },
  },
  {
    cue: "buttons?|pages?|layout|css|dialogs?|modals?|screens?",
    questions: {
      logs: "Is there a screenshot, or an error in the browser's console?",
      environment: "In which browser, and at which screen size?",
    },
  },
  {
    cue: "apis?|endpoints?|webhooks?",
    questions: {
      steps: "Which endpoint is it, and with which request?",
      logs: "Which status and body came back, and under which request id?",
    },
  },
];

const OPENING = 400;
/** One pass spares most texts a pass for each topic. */
const ANY_CUE = phrases(...topics.map(({ cue }) => cue));
const CUES = topics.map(({ cue }) => phrases(cue));

/** One question for each gap, in the terms of the task's topic where it has one. */
export function questionsFor({ task, text }: Report, gaps: Dimension[]): string[] {
  const topic = topicOf(task.title) ?? topicOf(text.slice(0, OPENING));
  const questions = gaps.map((gap) => topic?.questions[gap.name] ?? gap.question);
  const essential = topic?.essential;
  return essential && !essential.answered.test(text) ? [essential.question, ...questions] : questions;
}

function topicOf(text: string): Topic | undefined {
  return mentions(text, ANY_CUE) ? topics[CUES.findIndex((cue) => mentions(text, cue))] : undefined;
}
