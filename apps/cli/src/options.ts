import { InvalidArgumentError, Option } from "commander";

export const TIME = "a span such as 2h or 3d, a day such as friday, a date or a time";
export const LIMIT = ["--limit <count>", "at most this many", wholeNumber] as const;
export const CLAIM_TOKEN = ["--claim-token <token>", "refuse unless this claim still stands"] as const;

export function choice(name: string, description: string, choices: readonly string[]): Option {
  return new Option(`--${name} <${name}>`, description).choices(choices);
}

/** For an option that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

/** The word "none" clears a field. */
export function orNone<Value>(value: Value | "none"): Value | null {
  return value === "none" ? null : value;
}
