import { MusterError } from "@muster/schema";
import { unescape as unescapeHtml } from "es-toolkit";
import { digest } from "../draft.ts";
import type { Intake } from "../intake.ts";
import { dateIn } from "./date.ts";

interface Turn {
  speaker: string | undefined;
  words: string[];
}

/** Teams names a speaker in a voice tag, and Zoom before a colon. */
const VOICE = /^(?:\.[\w.-]+)?\s([^<>]{1,100})>/;
const NAME = /^(\p{L}[^:\n?!]{0,60}): /u;

export function read(intake: Intake): void {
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
function turnsOf(captions: string[]): Turn[] {
  const turns: Turn[] = [];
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
