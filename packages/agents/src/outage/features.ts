import { type Features, grams } from "../language/linear.ts";
import type { Cue, Reading } from "./cues.ts";

/** How many later cues each cue is paired with, across the words between them. */
const PAIRED = 4;
/** Pairs are rarer than words, so their classes are wider. */
const WIDER: Partial<Record<Cue, Cue>> = {
  PROD: "SYSTEM",
  FLOW: "SYSTEM",
  EVERYONE: "ALL",
  WHOLLY: "ALL",
  NO: "NOBODY",
  CANNOT: "NOT",
};

export function outageFeatures({ words, classes, cues, isTroubled }: Reading): Features {
  const wide = cues.map((cue) => WIDER[cue] ?? cue);
  const pairs = wide.flatMap((cue, index) =>
    wide.slice(index + 1, index + 1 + PAIRED).map((later) => `${cue}>${later}`),
  );
  const mood = isTroubled ? "troubled" : "calm";
  const names = [...words, ...grams(classes, 2), mood, ...cues.map((cue) => `${mood} ${cue}`), ...pairs];
  return [{ names: [...new Set(names)], value: 0.25 }];
}
