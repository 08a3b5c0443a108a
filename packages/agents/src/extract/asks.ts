import { isIdle, withoutCourtesy } from "./courtesy.ts";
import { ANY_LEAD, LEADS, type Lead } from "./leads.ts";
import { calledAfter, calledBefore, mentioned, person } from "./people.ts";
import { baseForm, firstWord, hasObject, isCommand, isLasting, isVerb } from "./verbs.ts";

/** A request or commitment, as one sentence puts it. */
export interface Ask {
  /** From its verb on: "look into the export by Friday". */
  work: string;
  who: Lead["who"];
  /** The person whom the sentence names for it. */
  name?: string;
  /** Not a suggestion, and not hung on a condition. */
  firm: boolean;
  /** What the sentence says before it comes to this. */
  before?: string;
  /** It is not in English, so the verb lists and the mail model cannot judge it. */
  isForeign?: boolean;
}

interface Opening {
  lead: Lead;
  from: number;
  verbAt: number;
  name?: string;
}

const CONDITION =
  /\b(?:if|unless|in case|maybe|perhaps|someday|eventually|at some point|one day)\b(?! you (?:get|have|can|could)| possible)/i;
const DENIAL =
  /\b(?:don't think|doubt|not sure|no need|said|asked|thought|do|did|why|whether)\b[^,;]{0,6}$|["“][^"”]*$/i;
const NEXT_CLAUSE = /(?:[,;]| and)(?: and| also| then)*(?: @?[\w.]+,?)? $/;

const OPENS_WORK: Record<Lead["force"], (work: string) => boolean> = {
  sure: (work) => isVerb(firstWord(work)) || hasObject(work),
  plain: (work) => isVerb(firstWord(work)),
  bare: isCommand,
  soft: isLasting,
};

/** The requests and commitments in a sentence that have a lead, such as "can you" or "I'll". */
export function asksIn(text: string): Ask[] {
  if (!ANY_LEAD.test(text)) return [];
  const sentence = withoutCourtesy(text);
  const openings = openingsIn(sentence);
  return openings.map(({ lead: { who, force }, from, verbAt, name }, index) => {
    const before = sentence.slice(0, from);
    const next = openings[index + 1];
    const work = inBaseForm(next ? sentence.slice(verbAt, next.from).replace(NEXT_CLAUSE, "") : sentence.slice(verbAt));
    const firm = force !== "soft" && !CONDITION.test(before);
    return { who, firm, before, ...(who === "listener" ? addressed(before, work) : { work, name }) };
  });
}

function openingsIn(sentence: string): Opening[] {
  const openings: Opening[] = [];
  for (const lead of LEADS) {
    for (let match = lead.pattern.exec(sentence); match; match = lead.pattern.exec(sentence)) {
      const from = match.index;
      const verbAt = from + match[0].length;
      const name = person(match.groups?.name);
      if (lead.who === "named" && !name) continue;
      if (openings.some((other) => other.from < verbAt && from <= other.verbAt)) continue;
      const work = inBaseForm(sentence.slice(verbAt));
      if (OPENS_WORK[lead.force](work) && !isIdle(work) && !isDenied(sentence.slice(0, from))) {
        openings.push({ lead, from, verbAt, name });
      }
    }
  }
  return openings.sort((a, b) => a.from - b.from);
}

/** "I don't think we need to…", and what is only quoted. */
function isDenied(before: string): boolean {
  return DENIAL.test(before.replace(/["“][^"“”]*["”]/g, ""));
}

function addressed(before: string, work: string): Pick<Ask, "work" | "name"> {
  const name = calledBefore(before);
  const after = name ? undefined : calledAfter(work);
  if (after) return { work: work.replace(after.words, ""), name: after.name };
  return { work, name: name ?? mentioned(/(?: \S+)? @\S+$/.exec(work)?.[0] ?? "") };
}

/** "Would you mind reviewing" and "I'll be reviewing" both ask for "review". */
function inBaseForm(work: string): string {
  return work.replace(/^[a-z-]+ing\b/i, (word) => baseForm(word.toLowerCase()) ?? word);
}
