import { digest } from "../draft.ts";
import type { Intake } from "../intake.ts";
import { dateIn } from "./date.ts";

const OPENING_LINES = 12;
const LONGEST_TITLE = 200;

export function read(intake: Intake): void {
  const body = intake
    .text()
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
  const opening = body.split("\n", OPENING_LINES).map((line) => line.slice(0, LONGEST_TITLE).trim());
  const heading = opening.find(
    (line) => /^(#{1,2} |title:)/i.test(line) && !/^#+ (action|agenda|attendees|present)/i.test(line),
  );
  const title = heading?.replace(/^(#+|title:) */i, "") ?? "";
  const name = intake.fileName;
  // A date further down, or in a sentence, may be a deadline.
  const dated = [
    ...opening.filter((line) => /^[\s*_#-]*(date|when)\b[*_]*:/i.test(line)),
    ...[title, opening[0] ?? ""].filter((line) => line.length < 100 && !/\b(by|due|until|before)\b/i.test(line)),
    name,
  ];
  const at = dated.map((text) => dateIn(text, intake.zone)).find(Boolean);
  // Notes with a date are the same notes after an edit. Others have nothing but their words to tell them apart.
  const id = at ? `${at}/${name}/${digest(title)}` : digest(body);
  const firstLine = opening.find((line) => /\p{L}/u.test(line));
  intake.take(
    intake.whole,
    () => [{ source: "notes", id, kind: "meeting", title: title || firstLine, body, at }],
    false,
  );
  if (at) intake.namedAfterFile("notes");
}
