import { MINUTE, toInstant } from "@muster/schema";
import { range } from "es-toolkit";
import { readReports } from "../judgement/duplicates-data.ts";

export interface IssueSignal {
  source: string;
  id: string;
  kind: "issue";
  title: string;
  body: string;
  at: string;
}

export function realReports(folder: string): IssueSignal[] {
  return readReports(folder, "hadoop").map(({ id, title, body, created }) => ({
    ...{ source: "jira", id: `HADOOP-${id}`, kind: "issue" },
    ...{ title, body, at: created },
  }));
}

const PLAIN_WORDS = "the a when with to in is of fails error request after timeout should not server client".split(" ");
const VOCABULARY = 20_000;

/** Reports of about 1.3 KB whose words are as unevenly common as real ones. The same on every run. */
export function generatedReports(count: number): IssueSignal[] {
  let state = 1;
  const random = (): number => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const word = (): string => {
    const rank = Math.floor(VOCABULARY ** random());
    return (
      PLAIN_WORDS[rank - 1] ??
      [...String(rank)]
        .map((digit) => "bdgklmnprt"[Number(digit)])
        .join("o")
        .concat("a")
    );
  };
  const sentence = (words: number): string => range(words).map(word).join(" ");
  return range(count).map((number) => ({
    ...{ source: "tracker", id: `GEN-${number}`, kind: "issue" },
    title: sentence(8),
    body: range(16)
      .map(() => sentence(14))
      .join(". "),
    at: toInstant(Date.now() - (count - number) * MINUTE),
  }));
}
