// Questions on the labelled text, each with the passage that answers it.
import { gistAt, passagesOf, readableOf } from "@muster/agents/research/passages";
import type { Vocabulary } from "@muster/judge/tokens";
import { mailText } from "@muster/sources/mail/new-text";
import { type Batch, linesIn } from "./labels.ts";

/** So many passages to either side of an answer are its rivals. */
const RIVALS = 2;

export interface Placed {
  /** Its signal's id, and where in that signal's own words it begins. */
  id: string;
  offset: number;
  text: string;
  gist: string;
}

/** The passages of each conversation, as research cuts them. */
export function passagesIn({ name, lines }: Batch): Placed[][] {
  return lines.map((line) => {
    const isThread = !name.startsWith("labels/chat") && line.length > 1 && line.length < 15;
    const talk = line.flatMap((signal) => passagesOf({ ...readableOf(signal, mailText), isThread, id: signal.id }));
    return talk.map(({ source, text, written, start }, place) => ({
      ...{ id: source.id, offset: source.text.indexOf(written, start) },
      ...{ text, gist: gistAt(talk, place) },
    }));
  });
}

/** Each as its batch, its signal, its offset and its question. */
export function answerRows(): string[][] {
  return linesIn("answers").map((line) => line.split("\t"));
}

export function readAnswers(batches: Batch[], vocabulary: Vocabulary): object[] {
  const rows = Map.groupBy(answerRows(), ([name]) => name);
  const idsOf = (text: string): number[] => vocabulary.tokensOf(text).ids;
  return batches.flatMap((batch) => {
    const talks = rows.has(batch.name) ? passagesIn(batch) : [];
    return (rows.get(batch.name) ?? []).map(([, id, offset, question = ""]) => {
      const isAnswer = (it: Placed): boolean => it.id === id && it.offset <= Number(offset);
      const talk = talks.find((passages) => passages.some(isAnswer)) as Placed[];
      const place = talk.findLastIndex(isAnswer);
      const near = [talk[0] as Placed, ...talk.slice(Math.max(1, place - RIVALS), place + RIVALS + 1)];
      const rivals = near.filter((it) => it !== talk[place]).map(({ gist }) => idsOf(gist));
      return { batch: batch.name, question: idsOf(question), answer: idsOf(talk[place]?.gist ?? ""), rivals };
    });
  });
}
