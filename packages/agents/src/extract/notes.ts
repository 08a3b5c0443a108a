import type { Signal } from "@muster/schema";
import { type Ask, asksIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { assignmentIn, orderIn } from "./orders.ts";
import { type Line, outlineOf } from "./outline.ts";
import { findPerson, NAME, person } from "./people.ts";
import { isSelfContained, withTopic } from "./reference.ts";
import { excerpt, sentencesOf } from "./sentences.ts";
import { workTitle } from "./title.ts";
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
    .flatMap((line) => cluesOf(line, signal))
    .map((clue) => ({ ...clue, certain: clue.certain && isPresent(clue.assignee ?? "?") }));
}

function cluesOf({ written, words, topic }: Line, { kind, author }: Signal): Clue[] {
  const writer = person(SAID_BY.exec(words)?.[1]) ?? (kind === "note" ? author : undefined);
  return sentencesOf(written).flatMap(({ text, quote }) =>
    notedAsks(text, kind === "note").flatMap(({ work, who, name, firm }): Clue[] => {
      const assignee = who === "speaker" ? writer : name;
      const title = workTitle(work);
      const isWork = assignee ? firm || isLasting(work) : (firm || kind === "note") && isLasting(work);
      if (!isWork || (!assignee && !isSelfContained(title))) return [];
      return [
        {
          role: "request",
          medium: "chat",
          title: isSelfContained(title) ? title : withTopic(title, [topic]),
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

function notedAsks(sentence: string, takesOrders: boolean): Ask[] {
  const asks = asksIn(sentence);
  const assigned = asks.some(({ name }) => name) ? [] : assignmentIn(sentence);
  if (assigned.length > 0) return assigned;
  // In minutes, a line that reads as an order is more often the name of an agenda item.
  return asks.length > 0 ? asks : orderIn(sentence).filter(({ firm }) => firm || takesOrders);
}
