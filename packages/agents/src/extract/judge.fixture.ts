import type { Conversation, Judge, Verdict } from "@muster/schema";

/** A pattern is sought in the passage at hand. A string may stand in any passage, and its cue waits until it is said. */
type Sought = string | RegExp;

export interface Cue extends Partial<Pick<Verdict, "state" | "level" | "type" | "probability">> {
  phrase: Sought;
  topic?: Sought;
  owner?: Sought;
  form?: NonNullable<Verdict["owner"]>["form"];
  deadline?: Sought;
  evidence?: string[];
}

const DEADLINE = /\b(?:by|within) [^?.]+|\btoday\b/;
const ASKED = { owner: /@[^\s,]+/, deadline: DEADLINE };
const WORK = "(?:(?! by | within | today)[^?])+";

/** How the tests speak, so that most of them need no script. */
const USUAL: Cue[] = [
  { phrase: /^.* is down\b.*/, level: "live", type: "incident" },
  { phrase: /^.* is (?:failing|broken)\b.*/, type: "bug" },
  { phrase: new RegExp(`(?<=can you )review ${WORK}`, "i"), type: "review", ...ASKED },
  { phrase: new RegExp(`(?<=(?:can|could) you )${WORK}`, "i"), ...ASKED },
];

function verdictOn(cue: Cue, at: number, { passages }: Conversation): Verdict | undefined {
  const { phrase, topic, owner, form = "named", deadline, evidence = [], ...rest } = cue;
  const own = passages[at].text;
  const find = (sought?: Sought) => {
    const text = typeof sought === "string" ? sought : sought?.exec(own)?.[0];
    if (text === undefined) return undefined;
    const passage = own.includes(text) ? at : passages.findIndex((other) => other.text.includes(text));
    return passage < 0 ? undefined : { passage, text };
  };
  const awaited = [topic, owner, deadline, ...evidence].filter((sought) => typeof sought === "string");
  const isHere = typeof phrase === "string" ? own.includes(phrase) : phrase.test(own);
  if (!isHere || !awaited.every(find)) return undefined;
  return {
    ...{ state: "open", level: "normal", type: "chore", probability: 0.95, ...rest },
    ...{ phrase: find(phrase), topic: find(topic), deadline: find(deadline) },
    owner: find(owner) && { ...find(owner), form },
    evidence: [at, ...evidence.map((words) => find(words).passage)],
  };
}

/** Each passage gets the verdict of the first cue that fits it. Unless `likeness` says otherwise, only equal texts match. */
export function scripted(cues: Cue[] = [], likeness = (a: string, b: string) => (a === b ? 0.95 : 0)): Judge {
  return {
    version: "scripted",
    async read(conversation) {
      const verdicts: Verdict[] = [];
      conversation.passages.forEach(({ listed, box, automated }, at) => {
        if (at === 0 || automated || verdicts.some(({ evidence }) => evidence.includes(at))) return;
        const tried = [...cues, ...USUAL, ...(listed || box ? [{ phrase: /.+/, deadline: DEADLINE }] : [])];
        const verdict = tried.map((cue) => verdictOn(cue, at, conversation)).find(Boolean);
        if (verdict) verdicts.push(verdict);
      });
      return verdicts;
    },
    match: async (comparisons, known) =>
      comparisons.map(({ text, among }) =>
        among
          .map((index) => ({ index, probability: likeness(text, known[index]) }))
          .sort((a, b) => b.probability - a.probability)
          .slice(0, 5),
      ),
  };
}

/** Takes any two texts that fit the pattern for the same work. */
export function matching(pattern: RegExp, probability = 0.9): Judge {
  return scripted([], (a, b) => (pattern.test(a) && pattern.test(b) ? probability : 0));
}
