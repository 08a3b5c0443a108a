import { spelledOut } from "../language/script.ts";
import { words } from "../language/words.ts";

const EMPTY_WORDS = new Set(
  words(
    `something anything everything thing stuff issue problem bug error wrong broken weird strange not no doesn isn work
    help fix look check need someone anyone urgent asap seems really now happening going few various`,
  ),
);

export function titleLength(title: string): number {
  return spelledOut(title).length;
}

/** Whether a title names its subject, unlike "Something is really wrong, please help". */
export function isSpecific(title: string): boolean {
  return words(title).filter((word) => !EMPTY_WORDS.has(word)).length >= 2;
}
