import type { Signal } from "@muster/schema";
import { type Ask, asksIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { reportsFault } from "./faults.ts";
import { assignmentIn, orderIn } from "./orders.ts";
import { type Line, outlineOf } from "./outline.ts";
import { findPerson, NAME, NAME_ALONE, person } from "./people.ts";
import { isSelfContained, leadIn, withTopic } from "./reference.ts";
import { excerpt, sentencesOf } from "./sentences.ts";
import { statementTitle, workTitle } from "./title.ts";
import { urgencyOfWords } from "./urgency.ts";
import { isLasting } from "./verbs.ts";

const SAID_BY = new RegExp(`^(${NAME}|@[\\w.-]+): `, "u");
const ROLL_CALL =
  /^[#* ]{0,8}(?:present|attendees|attending|participants)\b[:*]*([\s\S]{0,2000}?)(?:\n#|$(?![\s\S])|\n\n(?![-*]))/im;

/** Commitments in the running text of notes: "Sara to send the invite", "Joe will land the PR today". */
export function readNotes(signal: Signal, text: string): Clue[] {
  const opening = signal.body.slice(0, 4000);
  const roll = `${ROLL_CALL.exec(opening)?.[1] ?? ""} ${opening.match(/@\w+/g) ?? ""}`.toLowerCase();
  // "Stripe will send the invoice" has the form of a commitment, but Stripe was not in the room.
  const isPresent = (name: string): boolean =>
    name === signal.author ||
    roll.includes(name.toLowerCase()) ||
    findPerson(name, signal.attendees ?? []) !== undefined;
  return outlineOf(text)
    .filter(({ isHeading }) => !isHeading)
    .flatMap((line) => [...outagesIn(line), ...cluesOf(line, signal)])
    .map((clue) => ({ ...clue, certain: clue.certain && isPresent(clue.assignee ?? "?") }));
}

/** Minutes mention many faults that are already tracked, so only an outage is taken from them. */
function outagesIn({ written, words }: Line): Clue[] {
  if (urgencyOfWords(words) !== "critical") return [];
  return sentencesOf(written)
    .filter(({ text }) => urgencyOfWords(text) === "critical" && reportsFault(text))
    .map(({ text, quote }) => ({
      role: "report",
      medium: "chat",
      title: statementTitle(text),
      quote,
      context: words,
      tone: text,
      certain: false,
    }));
}

function cluesOf({ written, words, topic, parents }: Line, signal: Signal): Clue[] {
  const { kind, author } = signal;
  const parentItem = parents.find(({ isItem }) => isItem)?.words;
  const writer =
    person(SAID_BY.exec(words)?.[1]) ?? sectionOwner(parents, signal) ?? (kind === "note" ? author : undefined);
  return sentencesOf(written).flatMap(({ text, quote }) =>
    notedAsks(text, kind === "note").flatMap((ask): Clue[] => {
      const { work, who, name, firm } = ask;
      const assignee = who === "speaker" ? writer : name;
      const title = workTitle(work);
      const isWork = assignee ? firm || isLasting(work) : (firm || kind === "note") && isLasting(work);
      if (!isWork || (!assignee && !isSelfContained(title))) return [];
      return [
        {
          role: "request",
          medium: "chat",
          title: isSelfContained(title) ? title : withTopic(title, [parentItem, leadIn(ask), topic]),
          quote,
          context: excerpt(`${topic}\n${written.trim()}`.trim()),
          tone: text,
          certain: firm,
          assignee,
          deadline: deadlineIn(work),
        },
      ];
    }),
  );
}

/** The notes of a stand-up have a section for each person. */
function sectionOwner(parents: Line[], { title }: Signal): string | undefined {
  if (!/stand-?up|daily/i.test(title)) return undefined;
  return parents.map(({ words }) => person(NAME_ALONE.exec(words)?.[1])).findLast(Boolean);
}

function notedAsks(sentence: string, takesOrders: boolean): Ask[] {
  const asks = asksIn(sentence);
  const assigned = asks.some(({ name }) => name) ? [] : assignmentIn(sentence);
  if (assigned.length > 0) return assigned;
  // In minutes, a line that reads as an order is more often the name of an agenda item.
  return asks.length > 0 ? asks : orderIn(sentence).filter(({ firm }) => firm || takesOrders);
}
