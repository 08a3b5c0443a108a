import { type TaskDocument, type TaskType, taskTypes } from "@muster/schema";
import { isFiller } from "../language/cues.ts";
import { isSpecific, titleLength } from "./title.ts";

/** A task with its title and text as one string. */
export interface Report {
  task: TaskDocument;
  text: string;
}

export type DimensionName = "title" | "steps" | "logs" | "environment" | "expected" | "severity" | "owner";

export interface Dimension {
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

const has =
  (pattern: RegExp) =>
  (report: Report): boolean =>
    pattern.test(report.text);

const faults = ["bug", "incident", "security"] as const;

export const dimensions: readonly Dimension[] = [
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
