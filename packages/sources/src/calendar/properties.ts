import { MusterError } from "@muster/schema";
import ICAL from "ical.js";
import { limits } from "../limits.ts";
import type { Span } from "../text.ts";

export interface Property {
  parameters: Record<string, unknown>;
  values: unknown[];
}

type Parsed = [name: string, parameters: Record<string, unknown>, type: string, ...values: unknown[]];

/** The properties of one component. Each is parsed when asked for, so a fault in an unused one costs nothing. */
export class Properties {
  readonly #lines = new Map<string, string[]>();

  constructor(component: string) {
    let depth = 0;
    for (const line of component.replace(/\r?\n[ \t]/g, "").split(/\r?\n/)) {
      const name = /^[\w-]+(?=[;:])/.exec(line)?.[0].toUpperCase();
      if (name === "BEGIN") depth++;
      else if (name === "END") depth--;
      // Deeper lines are an alarm's.
      else if (name && depth <= 1) this.#lines.set(name, this.lines(name)).get(name)?.push(line.trimEnd());
    }
  }

  lines(name: string): string[] {
    return this.#lines.get(name) ?? [];
  }

  all(name: string): Property[] {
    return this.lines(name).map(parseProperty);
  }

  first(name: string): Property | undefined {
    const [line] = this.lines(name);
    return line === undefined ? undefined : parseProperty(line);
  }

  text(name: string): string {
    return String(this.first(name)?.values[0] ?? "").trim();
  }

  /** The value of a property such as STATUS, in upper case. */
  word(name: string): string {
    return this.text(name).toUpperCase();
  }
}

export function parseProperty(line: string): Property {
  if ((line.match(/(?<!\\);/g)?.length ?? 0) > limits.calendarParameters) {
    throw new MusterError("too_large", `A line has more than ${limits.calendarParameters} parameters.`);
  }
  // Exchange may close a zone's quote after the time, and not before the colon.
  const mended = line.endsWith('"') ? line.replace(/(TZID="[^"]{1,200})(:[\dT,]+)"$/, '$1"$2') : line;
  const [, parameters, , ...values] = ICAL.parse.property(mended) as Parsed;
  return { parameters, values };
}

/** Finds components by name. One that lacks its END line stops at the next, and is not `whole`. */
export function* components(text: string, names: string): Generator<Span & { whole: boolean }> {
  let start: number | undefined;
  for (const mark of text.matchAll(new RegExp(`^(BEGIN|END):(?:${names})\\b`, "gim"))) {
    const ends = mark[1]?.toUpperCase() === "END";
    if (start !== undefined) yield { start, end: ends ? mark.index + mark[0].length : mark.index, whole: ends };
    start = ends ? undefined : mark.index;
  }
  if (start !== undefined) yield { start, end: text.length, whole: false };
}
