import { type Features, grams, orderedPairs } from "../language/linear.ts";
import type { Cue, Reading } from "./cues.ts";

/** How many later cues each cue is paired with. */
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
  const pairs = orderedPairs(
    cues.map((cue) => WIDER[cue] ?? cue),
    PAIRED,
  );
  const mood = isTroubled ? "troubled" : "calm";
  const names = [...words, ...grams(classes, 2), mood, ...cues.map((cue) => `${mood} ${cue}`), ...pairs];
  return [{ names: [...new Set(names)], value: 0.25 }];
}
