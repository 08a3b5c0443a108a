import cliTruncate from "cli-truncate";
import * as fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import wrapAnsi from "wrap-ansi";
import { fit, widthOf, wrap } from "./width.ts";

test("each character is as wide as string-width says", () => {
  const characters = Array.from({ length: 0x3000 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((character) => widthOf(character) !== stringWidth(character))).toEqual([]);
});

test("text is cut and wrapped as the libraries would, whether or not they are needed", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."aaaab  é·→█", "支", "🔥"), maxLength: 12 });
  await fc.assert(
    fc.property(text, fc.integer({ min: 2, max: 14 }), (text, width) => {
      expect(fit(text, width)).toBe(cliTruncate(text, width));
      expect(wrap(text, width)).toBe(wrapAnsi(text, width, { hard: true, trim: false }));
    }),
    { seed: 1, numRuns: 500 },
  );
});
