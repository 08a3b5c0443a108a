/** All that was chosen by measuring recall. `bench/judgement/duplicates.ts` checks the choice across trackers. */
export interface Parameters {
  /** A word in the title counts as this many at the start of the text. */
  titleWeight: number;
  /** A word this far into the text counts half. */
  halfWeightAt: number;
  /** The share of the likeness that comes from the titles' spelling, and not from words. */
  spellingShare: number;
  /** The score of two tasks falls with the fourth root of the time between them, counted in spans of this length. */
  spanDays: number;
}

export const defaultParameters: Parameters = { titleWeight: 3, halfWeightAt: 50, spellingShare: 0.25, spanDays: 7 };
