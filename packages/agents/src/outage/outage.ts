import { LRUCache } from "lru-cache";
import { affirms } from "../language/affirms.ts";
import { isRehearsal } from "../language/cues.ts";
import { breakdownIn } from "./breakdown.ts";
import { fearsOutage, OUTAGE } from "./phrases.ts";
import { soundsLikeOutage } from "./sound.ts";

/**
 * From the gravest down: a `live` outage; one in a `rehearsal`, such as staging; one that is `feared` ("Is prod
 * down?"); what is `likely` one, to judge by its sound; and a `partial` failure, of unknown reach.
 */
const GRADES = ["live", "rehearsal", "feared", "likely", "partial"] as const;
export type Outage = (typeof GRADES)[number];

const SENTENCE_BREAK = /(?<=[.!?])\s|\n/;

/** A message's sentences are asked about in turn: for a fault, for its urgency, and for the work beside it. */
const lately = new LRUCache<string, { grade: Outage | undefined }>({
  max: 32,
  memoMethod: (sentence) => ({ grade: gradeOf(sentence) }),
});

/** The gravest thing that a title, or a few sentences of conversation, say of an outage. */
export function outageIn(text: string): Outage | undefined {
  const grades = text.split(SENTENCE_BREAK).map((sentence) => sentence && lately.memo(sentence).grade);
  return GRADES.find((grade) => grades.includes(grade));
}

/** The sentences of a long report that state a live outage in so many words. Its logs would mislead a looser reading. */
export function outagesStatedIn(report: string): string[] {
  if (!affirms(report, OUTAGE)) return [];
  return report.split(SENTENCE_BREAK).filter((sentence) => affirms(sentence, OUTAGE) && !isRehearsal(sentence));
}

/** By a known phrase, else by the parts that most phrases have, else by its sound. */
function gradeOf(sentence: string): Outage | undefined {
  const breakdown = affirms(sentence, OUTAGE) ? "total" : breakdownIn(sentence);
  const sound = breakdown === "total" ? "surely" : soundsLikeOutage(sentence, breakdown === "partial");
  if (sound === "surely") return isRehearsal(sentence) ? "rehearsal" : "live";
  return fearsOutage(sentence) ? "feared" : (sound ?? (breakdown && "partial"));
}
