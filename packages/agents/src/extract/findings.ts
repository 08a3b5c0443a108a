import type { Conversation, Finding, Level, Passage, Signal, Urgency, Verdict, Words } from "@muster/schema";
import { range, round, uniq } from "es-toolkit";
import { excerpt } from "../language/sentences.ts";
import { flawIn, titleOf, withNumber, withTopic } from "../language/title.ts";
import { firstWord, isVerb } from "../language/verbs.ts";
import { rate } from "./classify.ts";
import { resolveDeadline } from "./due.ts";
import { gistOf } from "./passages.ts";
import { addressee, resolveOwner } from "./people.ts";

/** From these probabilities on, work goes to the inbox, and skips it. */
const LIKELY = 0.35;
const SURE = 0.9;
/** An outage that is less likely waits in the inbox as urgent, where even a doubtful one is worth a look. */
export const SURE_OUTAGE = 0.8;
export const DOUBTFUL = 0.5;
const POSSIBLE_OUTAGE = 0.2;

export const URGENCIES: Record<Level, Urgency | undefined> = {
  live: "critical",
  high: "high",
  normal: undefined,
  low: "low",
};

/** What one message says of a piece of work. */
export interface Part {
  message: number;
  finding: Omit<Finding, "slot">;
}

export function roleOf({ level, type }: Pick<Verdict, "level" | "type">, title: string): Finding["role"] {
  const isFault = type === "bug" || type === "incident" || type === "security";
  return level === "live" || (isFault && !isVerb(firstWord(title))) ? "report" : "request";
}

/** A part for each message that tells of the work, the one with its title first. None, if the work is unlikely. */
export function partsOf(
  verdict: Verdict,
  conversation: Conversation,
  signals: Signal[],
  { zone, judge }: { zone: string; judge: string },
): Part[] {
  const { phrase, topic, owner, deadline, evidence, discussion = [], probability } = verdict;
  const level = verdict.level === "live" && probability < SURE_OUTAGE ? "high" : verdict.level;
  const passageAt = (at: number): Passage => conversation.passages[at] as Passage;
  const { message: lead, listed, box } = passageAt(phrase.passage);
  if (probability < (verdict.level === "live" ? POSSIBLE_OUTAGE : LIKELY) && !listed && !box) return [];
  // Every mail of a thread has its subject.
  const messageOf = ({ passage, text }: Words): number =>
    passage === 0 && signals[lead]?.title.includes(text) ? lead : passageAt(passage).message;
  const pointed = [topic, owner, deadline].filter((words) => words !== undefined);
  const isLeadsOwn = (words: Words): boolean => words.passage === 0 && messageOf(words) === lead;
  const told = uniq([
    ...evidence,
    ...pointed.filter((words) => !isLeadsOwn(words)).map(({ passage }) => passage),
    ...discussion,
  ]);
  const role = roleOf(verdict, phrase.text);
  const title = titleOf(withNumber(phrase.text, passageAt(phrase.passage).text.replace(deadline?.text ?? "", "")));
  const flaw = level === "live" ? undefined : flawIn(withTopic(title, topic?.text));
  const isSure = level === "live" || probability >= SURE || (listed && owner && probability >= LIKELY);

  return [...Map.groupBy(told, (at) => passageAt(at).message)].map(([message, passages]) => {
    const signal = signals[message] as Signal;
    const own = <Pointed extends Words>(words?: Pointed): Pointed | undefined =>
      words && messageOf(words) === message ? words : undefined;
    const [first = 0] = passages;
    const [isLead, ownOwner, ownDeadline] = [message === lead, own(owner), own(deadline)];
    const asked = isLead && !owner && role === "request" ? addressee(signal) : undefined;
    const finding: Part["finding"] = {
      role,
      title: isLead ? withTopic(title, own(topic)?.text) : titleOf(passageAt(first).text),
      type: signal.type ?? verdict.type,
      ...rate(signal, () => URGENCIES[level]),
      state: box === "ticked" ? "done" : "open",
      starts_in: isSure && verdict.state === "open" ? "todo" : "triage",
      confidence: round(probability, 2),
      judge,
      quote: passageAt(first).quote,
      context: contextOf(conversation, passages),
      gist: gistOf(conversation, passages, isLead),
      assignee: (ownOwner && resolveOwner(ownOwner, signal, conversation)) ?? signal.assignee ?? asked,
      due: (ownDeadline && resolveDeadline(ownDeadline.text, signal.at, zone)) ?? signal.due,
      ...(verdict.state === "done" && !box && { settles: true }),
      ...(!isLead && { supports: true, topic: own(topic)?.text }),
      ...(flaw && { dropped: flaw }),
    };
    return { message, finding };
  });
}

/** So many sentences on each side of a passage are shown with it, if they are of its paragraph. */
const SENTENCES_AROUND = 2;

/** The passages of one message in their paragraphs, under their heading. */
export function contextOf({ passages }: Conversation, told: number[]): string {
  const goesOn = (at: number): boolean => passages[at]?.form === "sentence";
  const around = (at: number): number[] => {
    let [first, last] = [at, at];
    while (goesOn(first) && at - first < SENTENCES_AROUND) first--;
    while (goesOn(last + 1) && last - at < SENTENCES_AROUND) last++;
    return range(first, last + 1);
  };
  const parent = passages[told[0] ?? 0]?.parent || [];
  const places = uniq([parent, ...told.map(around)].flat()).sort((a, b) => a - b);
  const gapBefore = (at: number): string => (goesOn(at) && places.includes(at - 1) ? " " : "\n");
  return excerpt(
    places
      .map((at) => gapBefore(at) + passages[at]?.quote)
      .join("")
      .trim(),
  );
}
