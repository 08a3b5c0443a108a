import { MINUTE, toInstant } from "@muster/schema";
import { range, uniq } from "es-toolkit";

export interface Text {
  title: string;
  body: string;
}

export interface IssueSignal extends Text {
  source: string;
  id: string;
  kind: "issue";
  at: string;
  assignee?: string;
  blocked_by?: string[];
}

export const TEAM_SIZE = 200;
const APART = 10 * MINUTE;

/** The reports numbered from `first`, up to the present. Once the texts are used up, titles get other bodies. */
export function reportsOf(texts: Text[], count: number, first = 0): IssueSignal[] {
  const text = (place: number): Text => texts[place % texts.length] as Text;
  const start = Date.now() - (first + count) * APART;
  return range(first, first + count).map((number) => ({
    ...{ source: "tracker", id: idOf(number), kind: "issue", at: toInstant(start + number * APART) },
    title: text(number).title,
    body: text(number + Math.floor(number / texts.length)).body,
  }));
}

/** As people capture them: each title and sentence once, if it is long enough to say something. */
export function sentencesOf(texts: Text[]): string[] {
  const sentences = texts.flatMap(({ title, body }) => [title, ...body.split(/[.\n]\s+/)]);
  return uniq(sentences.map((sentence) => sentence.trim().slice(0, 200))).filter(({ length }) => length > 30);
}

function idOf(number: number): string {
  return `BENCH-${number + 1}`;
}

export function memberName(number: number): string {
  return `member-${number % TEAM_SIZE}`;
}

/** As a team's tracker has them: every third is assigned, and every tenth waits for an earlier one. */
export function backlogOf(texts: Text[], count: number): IssueSignal[] {
  return reportsOf(texts, count).map((report, number) => ({
    ...report,
    ...(number % 3 === 0 && { assignee: memberName(number) }),
    ...(number % 10 === 9 && { blocked_by: [idOf(number - 5)] }),
  }));
}

const PLAIN_WORDS = "the a when with to in is of fails error request after timeout should not server client".split(" ");
const VOCABULARY = 20_000;

/** Texts of about 1.3 KB whose words are as unevenly common as real ones. The same on every run. */
export function generatedTexts(count: number): Text[] {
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
  return range(count).map(() => ({
    title: sentence(8),
    body: range(16)
      .map(() => sentence(14))
      .join(". "),
  }));
}
