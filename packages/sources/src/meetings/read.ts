import { MusterError } from "@muster/schema";
import { attempt, unescape as unescapeHtml } from "es-toolkit";
import { digest } from "../draft.ts";
import type { Intake } from "../intake.ts";
import { readTime } from "../times.ts";

const OPENING_LINES = 12;
const LONGEST_TITLE = 200;

export function readNotes(intake: Intake): void {
  const lines = intake.text().trim().split("\n");
  const body = lines.map((line) => line.trimEnd()).join("\n");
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
  const draft = { source: "notes", id, kind: "meeting", title: title || firstLine, body, at };
  intake.take(intake.whole, () => [draft], false);
  if (at) intake.namedAfterFile("notes");
}

interface SpeakerTurn {
  speaker: string | undefined;
  words: string[];
}

/** Teams names a speaker in a voice tag, and Zoom before a colon. */
const VOICE = /^(?:\.[\w.-]+)?\s([^<>]{1,100})>/;
const NAME = /^(\p{L}[^:\n?!]{0,60}): /u;

export function readTranscript(intake: Intake): void {
  const text = intake.text().replace(/\r\n?/g, "\n").trim();
  const turns = turnsOf(captionsOf(text));
  if (turns.length === 0) throw new MusterError("invalid", "The transcript has no words.");
  const body = turns.map(({ speaker, words }) => (speaker ? `${speaker}: ` : "") + words.join(" ")).join("\n");
  intake.take(intake.whole, () => [
    {
      source: "transcript",
      id: digest(body),
      kind: "meeting",
      title: /^WEBVTT[ \t-]+(.+)/.exec(text)?.[1] ?? "Meeting transcript",
      body,
      at: dateIn(intake.fileName, intake.zone),
      attendees: [...new Set(turns.map(({ speaker }) => speaker))],
    },
  ]);
}

/** In WebVTT and SRT alike, a caption's words lie between its line of times and the next blank line. */
function captionsOf(text: string): string[] {
  return text
    .split(/\n[ \t]*\n/)
    .flatMap((block) => /^-->.*\n([\s\S]*)/.exec(block.slice(block.indexOf("-->")))?.[1] ?? []);
}

/** Captions break in mid-sentence, so one speaker's run of them is joined. */
function turnsOf(captions: string[]): SpeakerTurn[] {
  const turns: SpeakerTurn[] = [];
  for (const piece of captions.flatMap((caption) => caption.split(/<v(?=[\s.])/))) {
    const voice = VOICE.exec(piece);
    const said = plain(piece.slice(voice?.[0].length));
    const name = voice ? null : NAME.exec(said);
    const named = name && (name[1] ?? "").split(" ").length <= 5 ? name : null;
    const speaker = voice ? plain(voice[1] ?? "") : named?.[1];
    const words = said.slice(named?.[0].length);
    const last = turns.at(-1);
    if (!words) continue;
    if (last && last.speaker === speaker) last.words.push(words);
    else turns.push({ speaker, words: [words] });
  }
  return turns;
}

function plain(caption: string): string {
  const untagged = caption.replace(/<[^<>]*>/g, "").replaceAll("&nbsp;", " ");
  return unescapeHtml(untagged).replace(/\s+/g, " ").trim();
}

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = new RegExp(
  `(?<!\\d)(?:20\\d\\d[-_./]\\d\\d[-_./]\\d\\d|\\d\\d?[./]\\d\\d?[./]20\\d\\d|(?:${DAY} ${MONTH}|${MONTH} ${DAY}),? 20\\d\\d)(?!\\d)`,
  "i",
);
/** Zoom and Teams stamp a recording's name: GMT20270104-100000, 20270104_100000. */
const STAMP = /(GMT)?(20\d{6})[-_](\d{6})(?!\d)/;

/** The first date, in a title or a file's name, that can be read one way only. */
function dateIn(text: string, zone: string): string | undefined {
  const [, utc, day, time] = STAMP.exec(text) ?? [];
  const written = day ? `${day}T${time}${utc ? "Z" : ""}` : DATE.exec(text)?.[0];
  return attempt(() => written && readTime(written, zone))[1] ?? undefined;
}
