import type { Signal } from "@muster/schema";
import { type Ask, asksIn, isVague, leansOnContext, orderIn } from "./asks.ts";
import type { Clue } from "./clue.ts";
import { deadlineIn } from "./due.ts";
import { findPerson, NAME, person } from "./people.ts";
import { BULLET, sentencesOf } from "./sentences.ts";
import { workTitle } from "./title.ts";
import { firstWord, isLasting, isVerb } from "./verbs.ts";

const SAID_BY = new RegExp(`^(${NAME}|@[\\w.-]+): `, "u");
const ASSIGNED = new RegExp(`(?:^|[,;—–-] )(?<name>${NAME}|[a-z]+(?= will))(?: to| will) (?<work>.*)`, "u");

/** Commitments in the running text of notes: "Sara to send the invite", "Joe will land the PR today". */
export function readNotes(signal: Signal, text: string): Clue[] {
  return text.split("\n").flatMap((line) => {
    const writer =
      person(SAID_BY.exec(line.replace(BULLET, ""))?.[1]) ?? (signal.kind === "note" ? signal.author : undefined);
    return sentencesOf(line).flatMap(({ text: sentence, quote }) =>
      notedAsks(sentence, signal)
        .filter(
          ({ work, who, firm }) =>
            (firm && who !== "listener") || (isLasting(work) && (firm || signal.kind === "note")),
        )
        .map((ask): Clue => {
          const name = ask.who === "speaker" ? writer : ask.name;
          return {
            role: "request",
            medium: "chat",
            title: workTitle(ask.work),
            quote,
            context: line.trim().slice(0, 1000).toWellFormed(),
            tone: sentence,
            certain: ask.firm && name !== undefined && (ask.who !== "named" || isPresent(name, signal)),
            assignee: name,
            deadline: deadlineIn(ask.work),
          };
        })
        .filter(({ title }) => !isVague(title) && !leansOnContext(title)),
    );
  });
}

function notedAsks(sentence: string, { kind }: Signal): Ask[] {
  const asks = asksIn(sentence);
  if (asks.length > 0) return asks;
  const { name, work = "" } = ASSIGNED.exec(sentence)?.groups ?? {};
  const isAssigned = name && person(name) && !isVerb(firstWord(name)) && isVerb(firstWord(work));
  if (isAssigned) return [{ work, who: "named", name: person(name), firm: true }];
  // In minutes, a line that reads as an order is more often the name of an agenda item.
  return [(kind === "note" && orderIn(sentence)) || []].flat();
}

const ROLL_CALL =
  /^[#* ]*(?:present|attendees|attending|participants)\b[:*]*([\s\S]{0,2000}?)(?:\n#|$(?![\s\S])|\n\n(?![-*]))/im;

/** "Stripe will send the invoice" has the form of a commitment, but Stripe was not in the room. */
function isPresent(name: string, { attendees = [], body }: Signal): boolean {
  const opening = body.slice(0, 4000);
  const roll = ROLL_CALL.exec(opening)?.[1] ?? "";
  return (
    findPerson(name, attendees) !== undefined ||
    roll.toLowerCase().includes(name.toLowerCase()) ||
    opening.includes(`@${name}`)
  );
}
