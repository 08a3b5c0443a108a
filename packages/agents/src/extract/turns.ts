import { sentencesOf } from "./sentences.ts";
import { withoutHesitation } from "./title.ts";

/** One sentence of a transcript. */
export interface Utterance {
  speaker: string;
  quote: string;
  /** Without "um" and stutter. */
  text: string;
}

const TURN = /^(?:[[(]?[\d:.]{4,12}[\])]? )?([\p{L}@][\p{L}\d .'’@_-]{0,50}?)(?: \([^()]{1,30}\))?: +(.*)/u;

/** The sentences of a transcript in spoken order, or nothing if the text is no transcript. */
export function utterancesOf(text: string): Utterance[] | undefined {
  const lines = text.split("\n").filter((line) => line.trim());
  const turns = lines.map((line) => TURN.exec(line));
  if (turns.filter(Boolean).length <= lines.length / 2) return undefined;
  let speaker = "";
  return lines.flatMap((line, index) => {
    speaker = turns[index]?.[1] ?? speaker;
    return sentencesOf(turns[index]?.[2] ?? line).map(({ quote, text }) => ({
      speaker,
      quote,
      text: withoutHesitation(text),
    }));
  });
}
