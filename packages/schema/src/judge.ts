import type { TaskType } from "./vocabulary.ts";

export const media = ["chat", "mail", "notes", "transcript"] as const;
export type Medium = (typeof media)[number];

export const levels = ["live", "high", "normal", "low"] as const;
export type Level = (typeof levels)[number];

export const passageForms = ["subject", "heading", "item", "line", "sentence"] as const;

/** A sentence of a conversation, with what code can tell of it. */
export interface Passage {
  /** Its message's place in the conversation. */
  message: number;
  speaker: string;
  /** Word for word. */
  quote: string;
  /** On one line and without markup. */
  text: string;
  /** What it opens. A `sentence` opens nothing. */
  form: (typeof passageForms)[number];
  /** The heading or list item that it stands under, or else 0. */
  parent: number;
  /** It is marked as an action item, or stands in a list of them. */
  listed?: boolean;
  box?: "open" | "ticked";
  /** It links to something. */
  linked?: boolean;
  /** A program said it. */
  automated?: boolean;
  /** Nothing had been said for a while. */
  after_pause?: boolean;
}

/** A thread, a stretch of a channel, or a document. Its first passage is its subject, which may be empty. */
export interface Conversation {
  medium: Medium;
  /** Its messages answer each other, as those of a channel need not. */
  threaded: boolean;
  passages: Passage[];
}

/** Some words of a passage. */
export interface Words {
  passage: number;
  text: string;
}

export const ownerForms = ["named", "speaker", "addressee"] as const;

/** A piece of work that a judge has found in a conversation. */
export interface Verdict {
  /** The words that say what is to be done, or what is wrong. */
  phrase: Words;
  /** The words that say what it is about, if the phrase does not. */
  topic?: Words;
  /** The passages that tell of it, that of the phrase first. */
  evidence: number[];
  /** Further passages of a chat that only discuss it. */
  discussion?: number[];
  state: "open" | "done";
  level: Level;
  type: TaskType;
  /** That it is work, and in this state. */
  probability: number;
  /** The judge points to the words. Code resolves the person and the date. */
  owner?: Words & { form: (typeof ownerForms)[number] };
  deadline?: Words;
}

/** Which texts of `known` to compare one text with. */
export interface Comparison {
  text: string;
  among: number[];
}

export interface Match {
  /** Its place in `known`. */
  index: number;
  /** That both tell of the same work. */
  probability: number;
}

export interface Judge {
  readonly version: string;
  read(conversation: Conversation): Promise<Verdict[]>;
  /** For each comparison, its likeliest matches, the best first. */
  match(comparisons: Comparison[], known: string[]): Promise<Match[][]>;
}
