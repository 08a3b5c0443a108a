import type { Finding, Signal } from "@muster/schema";
import { type Clue, type ExtractContext, weigh } from "./clue.ts";
import { type Heard, readAlarm, readMessage } from "./conversation.ts";
import { captureFinding, itemFindings } from "./explicit.ts";
import { type Models, SHIPPED } from "./learned/models.ts";
import { notListed, takeListed } from "./listed.ts";
import { isAlarm, noiseIn } from "./noise.ts";
import { readNotes } from "./notes.ts";
import { ownWords } from "./own-words.ts";
import { remark } from "./remark.ts";
import { readTranscript } from "./transcript.ts";
import { utterancesOf } from "./turns.ts";
import { firstWord, isVerb } from "./verbs.ts";

export type { ExtractContext };

/** A note longer than this is read as minutes are, and a shorter one as a message. */
const SHORT_NOTE = 1000;
/** "Refs MU-7" in a commit: work on the task that does not finish it. */
const REFERS_TO_TASK = /\brefs?:? MU-\d/i;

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
      return proseFindings(signal, context, models);
  }
}

function proseFindings(signal: Signal, context: ExtractContext, models: Models): Finding[] {
  const text = ownWords(signal, context.mailText);
  if (signal.closes || (signal.automated && REFERS_TO_TASK.test(text))) return [remark(signal, text)];
  const noise = noiseIn(signal);
  if (noise && !isAlarm(signal)) return [remark(signal, text, { dropped: noise })];
  if (noise) return weigh(readAlarm(signal, text), signal, context);
  const { listed, rest } = takeListed(text);
  const { clues, taker } = readProse(signal, rest, models);
  if (listed.length === 0 && isToDo(signal, clues)) return [captureFinding(signal, context.zone)];
  if (listed.length + clues.length > 0) return weigh([...listed, ...notListed(clues, listed)], signal, context);
  return [
    remark(signal, text, text ? { assignee: taker } : { dropped: "It holds only quoted history or pasted code." }),
  ];
}

function readProse(signal: Signal, text: string, models: Models): Heard {
  const utterances = signal.kind === "meeting" ? utterancesOf(text) : undefined;
  if (utterances) return { clues: readTranscript(utterances, models.speech) };
  const isDocument =
    signal.kind === "meeting" || (signal.kind === "note" && (text.length > SHORT_NOTE || /^#+ /m.test(text)));
  return isDocument ? { clues: readNotes(signal, text) } : readMessage(signal, text, models.mail);
}

/** A note whose title is itself the work. */
function isToDo({ kind, title, body, thread }: Signal, clues: Clue[]): boolean {
  if (kind !== "note" || thread !== undefined || !title.trim()) return false;
  return (
    !body.trim() || clues.every(({ role }) => role === "report") || (clues.length === 1 && isVerb(firstWord(title)))
  );
}
