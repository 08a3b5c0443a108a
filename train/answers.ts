// Questions on the labelled text, each with the passage that answers it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gistAt, passagesOf, readableOf } from "@muster/agents/research/passages";
import type { Vocabulary } from "@muster/judge/tokens";
import { mailText } from "@muster/sources/mail/new-text";
import type { Batch } from "./labels.ts";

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

export function readAnswers(batches: Batch[], vocabulary: Vocabulary): object[] {
  const folder = join(import.meta.dirname, "data/answers");
  const lines = readdirSync(folder)
    .sort()
    .flatMap((file) => readFileSync(join(folder, file), "utf8").trimEnd().split("\n"));
  const rows = Map.groupBy(
    lines.map((line) => line.split("\t")),
    ([name]) => name,
  );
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
