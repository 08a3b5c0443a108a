/** A group that matches any of the choices, each a piece of a regular expression. */
export function oneOf(...choices: string[]): string {
  return `(?:${choices.join("|")})`;
}

/** Matches any of the choices as whole words, in any case. It is global, so test it with `affirms` or `mentions`. */
export function phrases(...choices: string[]): RegExp {
  return new RegExp(`\\b${oneOf(...choices).replaceAll("'", "['’]")}\\b`, "gi");
}

/** Like `test`, which on a global pattern would start where the last call stopped. */
export function mentions(text: string, pattern: RegExp): boolean {
  return text.search(pattern) >= 0;
}
