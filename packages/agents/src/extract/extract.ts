import type { Finding, Signal } from "@muster/schema";
import { type Clue, type ExtractContext, weigh } from "./clue.ts";
import { captureFinding, itemFindings, openingLine } from "./explicit.ts";
import { type Models, SHIPPED } from "./learned/models.ts";
import { takeListed } from "./listed.ts";
import { readMessage } from "./message.ts";
import { isAlarm, noiseIn } from "./noise.ts";
import { readNotes } from "./notes.ts";
import { ownWords } from "./own-words.ts";
import { remark } from "./remark.ts";
import { plain } from "./sentences.ts";
import { statementTitle } from "./title.ts";
import { readTranscript } from "./transcript.ts";
import { utterancesOf } from "./turns.ts";
import { firstWord, isVerb } from "./verbs.ts";

export type { ExtractContext };

/** The work that a signal holds. What must make no task is returned too, with the reason in `dropped`. */
export function extract(signal: Signal, context: ExtractContext, models: Models = SHIPPED): Finding[] {
  if (signal.capture) return [captureFinding(signal, context.zone)];
  switch (signal.kind) {
    case "event":
      return [];
    case "issue":
    case "pull_request":
    case "alert":
      return itemFindings(signal, context.now);
    default:
      return hiddenFindings(signal, context, models);
  }
}

function hiddenFindings(signal: Signal, context: ExtractContext, models: Models): Finding[] {
  const text = signal.body.trim() ? ownWords(signal) : signal.title;
  if (signal.closes) return [remark(signal, text)];
  const noise = noiseIn(signal);
  if (noise)
    return isAlarm(signal) ? weigh([alarm(signal)], signal, context) : [remark(signal, text, { dropped: noise })];
  const { listed, rest } = takeListed(text);
  const { clues, taker } = readProse(signal, rest, models);
  const found = [...listed, ...clues];
  if (listed.length === 0 && isToDo(signal, clues)) return [captureFinding(signal, context.zone)];
  if (found.length > 0) return weigh(found, signal, context);
  return [
    remark(signal, text, text ? { assignee: taker } : { dropped: "It holds only quoted history or pasted code." }),
  ];
}

function readProse(signal: Signal, text: string, models: Models): { clues: Clue[]; taker?: string } {
  if (signal.kind === "email" || signal.kind === "message") return readMessage(signal, text, models.mail);
  const utterances = signal.kind === "meeting" ? utterancesOf(text) : undefined;
  if (utterances) return { clues: readTranscript(utterances, models.speech) };
  const isDocument = signal.kind === "meeting" || text.length > 1000 || /^#+ /m.test(text);
  return isDocument ? { clues: readNotes(signal, text) } : readMessage(signal, text, models.mail);
}

/** A note whose title is itself the work. */
function isToDo({ kind, title, thread }: Signal, clues: Clue[]): boolean {
  if (kind !== "note" || thread !== undefined || !title.trim()) return false;
  return clues.every(({ role }) => role === "report") || (clues.length === 1 && isVerb(firstWord(title)));
}

function alarm(signal: Signal): Clue {
  const headline = openingLine(signal);
  const context = signal.body.slice(0, 1500).toWellFormed();
  return {
    role: "report",
    medium: signal.kind === "email" ? "mail" : "chat",
    title: statementTitle(plain(headline)),
    quote: headline.replace(/…$/, ""),
    context,
    tone: `${headline}\n${context}`,
    certain: false,
  };
}
