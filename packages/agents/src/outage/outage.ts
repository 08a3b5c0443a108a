import { LRUCache } from "lru-cache";
import { isNonProduction } from "../language/cues.ts";
import { affirms } from "../language/pattern.ts";
import { predictOutage } from "./model.ts";
import { breakdownIn, fearsOutage, OUTAGE } from "./phrases.ts";

/**
 * From the most severe down: a `live` outage; a `non-production` one, as in staging; one that is `feared` ("Is prod
 * down?"); what is `likely` one, according to the model; and a `partial` failure, of unknown reach.
 */
const GRADES = ["live", "non-production", "feared", "likely", "partial"] as const;
export type Outage = (typeof GRADES)[number];

const SENTENCE_BREAK = /(?<=[.!?])\s|\n/;

/** A message's sentences are asked about in turn: for a fault, for its urgency, and for the work beside it. */
const recent = new LRUCache<string, { grade: Outage | undefined }>({
  max: 32,
  memoMethod: (sentence) => ({ grade: gradeOf(sentence) }),
});

/** The most severe thing that a title, or a few sentences of conversation, say of an outage. */
export function outageIn(text: string): Outage | undefined {
  const grades = text.split(SENTENCE_BREAK).map((sentence) => sentence && recent.memo(sentence).grade);
  return GRADES.find((grade) => grades.includes(grade));
}

/** The sentences of a long report that state a live outage in so many words. Its logs would mislead a looser reading. */
export function outagesStatedIn(report: string): string[] {
  if (!affirms(report, OUTAGE)) return [];
  return report.split(SENTENCE_BREAK).filter((sentence) => affirms(sentence, OUTAGE) && !isNonProduction(sentence));
}

/** By a known phrase, else by the parts that most phrases have, else by the model. */
function gradeOf(sentence: string): Outage | undefined {
  const breakdown = affirms(sentence, OUTAGE) ? "total" : breakdownIn(sentence);
  const predicted = breakdown === "total" ? "surely" : predictOutage(sentence, breakdown === "partial");
  if (predicted === "surely") return isNonProduction(sentence) ? "non-production" : "live";
  return fearsOutage(sentence) ? "feared" : (predicted ?? (breakdown && "partial"));
}
