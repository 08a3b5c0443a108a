import type { Signal } from "@muster/schema";
import { addressee, greeted } from "./people.ts";
import { excerpt, plain, type Sentence, sentencesOf } from "./sentences.ts";

/** People ask at the top or the bottom of a message. The middle of a very long one is pasted. */
const READ_AT_EACH_END = 10_000;

/** A mail or chat message, taken apart. */
export interface Message {
  signal: Signal;
  medium: "mail" | "chat";
  text: string;
  sentences: Sentence[];
  subject: string;
  isReply: boolean;
  /** Whom it asks when a request names nobody. */
  listener?: string;
}

export function messageOf(signal: Signal, ownWords: string): Message {
  const isLong = ownWords.length > 2 * READ_AT_EACH_END;
  const ends = [excerpt(ownWords, READ_AT_EACH_END), ownWords.slice(-READ_AT_EACH_END).toWellFormed()];
  const text = isLong ? ends.join("\n") : ownWords;
  const sentences = sentencesOf(text);
  return {
    signal,
    medium: signal.kind === "email" ? "mail" : "chat",
    text,
    sentences,
    subject: signal.kind === "message" ? "" : plain(excerpt(signal.title, 300)),
    isReply: (signal.thread !== undefined && signal.thread !== signal.id) || /^re:/i.test(signal.title),
    listener: addressee(signal, greeted(sentences[0]?.text ?? "")),
  };
}
