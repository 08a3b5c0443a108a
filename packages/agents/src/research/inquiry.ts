import type { Audience, Confidence, Critique, MadeBy, Origin, Result, SafetyRuling } from "@muster/schema";
import type { Interpreter } from "@muster/schema/question";
import type { Ask } from "../model/prompt.ts";
import type { Overview } from "./evidence.ts";

/** What was asked for. */
export interface Brief {
  question: string;
  /** What the asker added to the question. It is no evidence. */
  background: string;
  audience: Audience;
  words: number;
  documents: { name: string; text: string }[];
}

/** The stored things whose words something holds. */
export interface Provenance {
  signal_ids: number[];
  task_ids: number[];
  isPrivate: boolean;
}

export interface ResearchSource {
  origin: Origin;
  /** Its own title, if it has one apart from its text. */
  subject: string;
  /** Without the mail that it quotes. */
  text: string;
  /** Other names by which people call it. */
  aliases: string[];
  /** Where its task stands, in words. */
  standing?: string;
  /** The sources of one thread, or of one stretch of a channel, share this. */
  conversation?: string;
  /** Its conversation keeps to one matter. */
  isThread: boolean;
  /** Its paragraphs may each speak of something else, as a meeting's do. */
  isMixed: boolean;
  provenance: Provenance;
}

/** Finds the sources that hold most of these words, the latest ones, and those of these tasks, with their conversations. */
export type Search = (words: string[], tasks: number[]) => Promise<ResearchSource[]>;

export interface Tools {
  ask?: Ask;
  search: Search;
  interpreter: Interpreter;
  /** The team's. */
  zone: string;
  /** The tasks that a question asks to have summarized, if it does. */
  overview?(question: string): Promise<Overview | undefined>;
}

export interface Outline {
  steps: string[];
  /** Other words that the sources may use. */
  keywords: string[];
  confidence: number;
}

export interface Finding {
  claim: string;
  quote: string;
  confidence: Confidence;
  origin: Origin;
  standing?: string;
  /** Its time in the team's zone. */
  when?: string;
  /** It was said after the first finding, in the same conversation. */
  isSequel?: boolean;
  /** In an overview, the task that it stands for. */
  heading?: string;
}

export interface Evidence {
  /** It has a finding for each of some tasks, and the report must cover them all. */
  isOverview?: boolean;
  /** If not, any findings are only related to the question. */
  isSufficient: boolean;
  findings: Finding[];
  /** What a model said with no source. */
  unsourced: string[];
  uncertainty: string;
  provenance: Provenance;
}

export interface Draft {
  text: string;
  by: MadeBy;
}

export interface Spent {
  tokens: number;
  ms: number;
  /** One for each agent, and one more for each further call to a model. */
  steps: number;
}

/** The work on one question. Each agent reads what those before it have added. */
export interface Inquiry {
  brief: Brief;
  spent: Spent;
  warnings: string[];
  outline: Outline;
  evidence: Evidence;
  draft: Draft;
  critique: Critique;
  /** Its text is null if none may be delivered. */
  checked: { text: string | null; ruling: SafetyRuling };
  result: Result;
}

/** One agent's work. */
export interface Step<Added extends keyof Inquiry> {
  adds: Pick<Inquiry, Added>;
  by: MadeBy;
  reasons: string[];
  /** For the reader, so never a model's words. */
  warnings?: string[];
  /** From 0 to 1. */
  confidence?: number;
  /** Earlier drafts, for the decision log. */
  history?: unknown[];
}
