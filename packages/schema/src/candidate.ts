import type { Due, Instant } from "./time.ts";
import type { SignalKind, SourceState, TaskType, Urgency } from "./vocabulary.ts";

/**
 * Explicit: `item` (an issue, pull request or alert), `review`, `capture`.
 * Hidden in prose: `request` (or commitment), `report` (of a fault), and `remark`, which asks for nothing and so
 * may join a task but never starts one.
 */
type Role = "item" | "review" | "capture" | "request" | "report" | "remark";

export function isHidden(role: Role): boolean {
  return role === "request" || role === "report" || role === "remark";
}

/** A piece of work that Extract found in a signal. */
export interface Finding {
  /** Tells it from the others in its signal, and stays the same across that signal's versions. */
  slot: string;
  role: Role;
  title: string;
  type: TaskType;
  urgency: Urgency;
  /** `source` beats `words`, which fade when things go quiet. */
  urgency_from: "source" | "words" | "default";
  state: SourceState;
  /** Where a task made of this finding alone starts. */
  starts_in: "triage" | "backlog" | "todo";
  confidence: number;
  /** Word for word from the signal's title or body. */
  quote: string;
  /** For a hidden finding, the passage around the quote. An explicit one has its signal's body. */
  context?: string;
  assignee?: string;
  due?: Due;
  /** Its conversation says that the work is done or no longer needed. */
  settles?: boolean;
  /** Another message of its conversation says best what the work is. */
  supports?: boolean;
  /** Its words that complete that message's title. They stay here, so that they go when this signal is forgotten. */
  topic?: string;
  /** Its own passages, as the judge compares them with other work. */
  gist?: string;
  /** The version of the judge that found it. */
  judge?: string;
  /** Why it must make no task. */
  dropped?: string;
  /** It makes no task for its age alone. */
  too_old?: boolean;
  /** A language model found it. */
  made_by?: "model";
  /** Which model read it and did not take it for open work, as a sentence. */
  withdrawn?: string;
}

/**
 * How a candidate names another thing. `link` is the only one of its sort among a signal's links and `listed` one of
 * several; `about` is the subject of a message, and `mention` anything else that a text names.
 */
export type Relation = "thread" | "closes" | "fixes" | "about" | "link" | "listed" | "depends" | "mention";

export interface Reference {
  name: string;
  relation: Relation;
}

/** A candidate that the judge takes for the same work. */
export interface Same {
  /** The first name of its signal. */
  name: string;
  signal: number;
  slot: string;
  probability: number;
}

/** What Fuse matches on, worked out once and outside the fusion lock. Lists of words are joined by spaces. */
export interface Marks {
  /** What others call it. */
  names: string[];
  /** Another item has gone by one of these names. */
  namesake?: boolean;
  references?: Reference[];
  /** Its alert group or capture key. */
  series?: string;
  /** A hash of its reporter, title and body. */
  print?: string;
  /** The terms of its title. */
  subject?: string;
  /** The further terms of its opening words. */
  detail?: string;
  /** What tells it from a look-alike, each as `sort=value`. */
  identifiers?: string;
  /** The terms that are names of people, companies or products. */
  proper?: string;
  /** What its title asks for, unless that is just to deal with the matter. */
  action?: string;
  /** What it shares with the other messages of its conversation that tell of the same work. */
  finding?: string;
  /** The likeliest first. */
  same?: Same[];
  /** When its conversation was loaded to be judged, in microseconds of the store's clock. */
  read_at?: number;
  /** That reading was a language model's. */
  reviewed?: boolean;
  /** The only finding of its signal. */
  sole?: boolean;
  /** An earlier episode of its signal. */
  ended?: boolean;
}

/** A finding with all that Fuse and a task need to know of its signal. */
export interface Candidate extends Finding {
  /** The signal's number in the store. */
  signal: number;
  source: string;
  source_id: string;
  kind: SignalKind;
  at: Instant;
  /** When this episode began: the item was opened or reopened, the alert started, the message was sent. */
  started: Instant;
  /** The member to whom it is private. */
  owner: string | null;
  author?: string;
  url?: string;
  labels?: string[];
  estimate_minutes?: number;
  waiting_on?: string;
  marks: Marks;
  /** Why it is part of its task, in words. */
  joined?: string;
}
