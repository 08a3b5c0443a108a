import { type Audit, type TaskDocument, type TaskType, taskTypes } from "@muster/schema";
import { meanBy } from "es-toolkit";
import { isFiller, isSpecific, titleLength } from "../language/cues.ts";
import { mentions, phrases } from "../language/pattern.ts";
import { withoutMiddle } from "../task-text.ts";

/** A task with its title and text as one string. */
interface Report {
  task: TaskDocument;
  text: string;
}

type DimensionName = "title" | "steps" | "logs" | "environment" | "expected" | "severity" | "owner";

interface Dimension {
  name: DimensionName;
  /** What a task lacks when it reaches none of the levels. */
  lack: string;
  types: readonly TaskType[];
  /** From best to worst: the first that holds counts. */
  levels: { score: number; when: (report: Report) => boolean }[];
  otherwise: number;
  /** Asked when no topic has a better question. */
  question: string;
}

const STEPS =
  /\b(?:steps?\b[^\n]{0,12}\brepro|to repro(?:duce)?\b|repro(?:duction)?(?: steps|:)|steps:|reproduced? (?:by|with)\b)|\n[ \t]{0,4}2[.)]{1,2} \S/i;
const SYMPTOMS =
  /\b(?:fail|crash|hang(?:s|ing)?\b|freez|broke|slow|stuck|leak|spik|tim(?:e|es|ed|ing)[ -]?out|unable|cannot|can['’]t|(?:does|do|is|are)(?: not|n['’]t)|returns?\b|shows\b|since\b|started\b|timeline|\d\d?:\d\d\b)/i;
const TRACE =
  /\w(?:Exception|Error)\b|\bat [\w$.<>/ ]{1,200}\([^\s()]{1,200}:\d+|Traceback \(|\bpanic(?::|ked at)|\bSIG(?:SEGV|ABRT|BUS)\b|\b(?:ERROR|FATAL)\b|\b(?:[Ee]rror|[Ee]xception)(?: message)?: \S|\bE(?:CONN[A-Z]+|NOENT|ACCES|TIMEDOUT)\b/;
const ERROR =
  /\b(?:errors?|exceptions?|alerts?|firing|warnings?|stack ?trace|(?:http|status|returns?) [45]\d\d|50[0234]s?)\b/i;
const ENVIRONMENT =
  /\b(?:prod(?:uction)?|staging|sandbox|canary|qa|uat|localhost|(?:environment|env|cluster|instance|os)[:=] ?\w+|linux|ubuntu|debian|centos|windows|mac ?os|ios|android|iphone|chrome|firefox|safari|(?:us|eu|ap)-[a-z]{4,9}|(?:version|java|jdk|node|python) ?v?\d+|v\d+\.\d+|\d+\.\d+\.\d+)\b/i;
const EXPECTATION =
  /\b(?:expect(?:ed|s)?|should|supposed to|instead of|acceptance criteria|definition of done|done when)\b|- \[[ x]\]/i;

function has(pattern: RegExp): (report: Report) => boolean {
  return ({ text }) => pattern.test(text);
}

const faults = ["bug", "incident", "security"] as const;

const dimensions: readonly Dimension[] = [
  {
    name: "title",
    lack: "a clear title",
    types: taskTypes,
    levels: [
      { score: 85, when: ({ task }) => titleLength(task.title) > 30 && isSpecific(task.title) },
      { score: 65, when: ({ task }) => titleLength(task.title) > 18 && !isFiller(task.title) },
    ],
    otherwise: 35,
    question: "What exactly is wrong or wanted, and where?",
  },
  {
    name: "steps",
    lack: "steps to reproduce",
    types: faults,
    levels: [
      { score: 80, when: has(STEPS) },
      { score: 55, when: has(SYMPTOMS) },
    ],
    otherwise: 25,
    question: "Which steps lead to it, and when did it start?",
  },
  {
    name: "logs",
    lack: "error logs",
    types: ["bug", "incident"],
    levels: [
      { score: 85, when: has(TRACE) },
      { score: 60, when: has(ERROR) },
    ],
    otherwise: 25,
    question: "Is there an error message, a stack trace or a log from that moment?",
  },
  {
    name: "environment",
    lack: "the environment",
    types: faults,
    levels: [{ score: 80, when: has(ENVIRONMENT) }],
    otherwise: 35,
    question: "In which environment and version does it happen?",
  },
  {
    name: "expected",
    lack: "the expected behaviour",
    types: ["bug", "feature"],
    levels: [{ score: 80, when: has(EXPECTATION) }],
    otherwise: 35,
    question: "What should happen once this is done, and what happens today?",
  },
  {
    name: "severity",
    lack: "the severity",
    types: faults,
    levels: [
      { score: 90, when: ({ task }) => task.urgency === "critical" },
      { score: 70, when: ({ task }) => task.urgency === "high" },
    ],
    otherwise: 45,
    question: "Who is affected, and is there a workaround?",
  },
  {
    name: "owner",
    lack: "an owner",
    types: taskTypes,
    levels: [{ score: 85, when: ({ task }) => task.assignee !== null }],
    otherwise: 20,
    question: "Who will take this?",
  },
];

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
function questionsFor({ task, text }: Report, gaps: Dimension[]): string[] {
  const topic = topicOf(task.title) ?? topicOf(text.slice(0, OPENING));
  const questions = gaps.map((gap) => topic?.questions[gap.name] ?? gap.question);
  const essential = topic?.essential;
  return essential && !essential.answered.test(text) ? [essential.question, ...questions] : questions;
}

function topicOf(text: string): Topic | undefined {
  return mentions(text, ANY_CUE) ? topics[CUES.findIndex((cue) => mentions(text, cue))] : undefined;
}

const ACTIONABLE_FROM = 55;

/** Says whether someone could start on the task as it is written, and if not, what to ask. */
export function auditTask(task: TaskDocument): Audit {
  const report = { task, text: `${task.title}\n${task.labels.join(", ")}\n${withoutMiddle(task.text)}` };
  const marks = dimensions
    .filter(({ types }) => types.includes(task.type))
    .map((dimension) => ({
      dimension,
      score: dimension.levels.find(({ when }) => when(report))?.score ?? dimension.otherwise,
    }));
  const score = Math.round(meanBy(marks, (mark) => mark.score));
  const gaps = marks.filter((mark) => mark.score === mark.dimension.otherwise).map((mark) => mark.dimension);
  return {
    score,
    verdict: verdictOf(task, score),
    missing: gaps.map((gap) => gap.lack),
    questions: score < ACTIONABLE_FROM ? questionsFor(report, gaps) : [],
    dimensions: Object.fromEntries(marks.map((mark) => [mark.dimension.name, mark.score])),
    made_by: "rules",
  };
}

export function verdictOf(task: TaskDocument, score: number): Audit["verdict"] {
  if (task.blocked_by.length > 0 || task.waiting_on !== null) return "blocked";
  return score >= ACTIONABLE_FROM ? "actionable" : "needs_info";
}
