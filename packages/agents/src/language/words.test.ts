import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Vocabulary } from "../similar/vectors.ts";
import { words } from "./words.ts";

test.each([
  ["parseHTTPHeader", "parse http header"],
  ["max_retry.count", "max retry count"],
  ["fails failed failing", "fail fail fail"],
  ["retries cached stopped URLs", "retry cache stop url"],
  ["the export is slow", "export slow"],
  ["ＥＸＰＯＲＴ cafe\u0301", "export café"],
  ["Ошибка ВХОДА", "ошибка входа"],
])("%j reads as %j", (text, same) => {
  expect(words(text)).toEqual(words(same));
  expect(words(text)).toHaveLength(same.split(" ").length);
});

test("versions stay whole, and negation stays", () => {
  expect(words("not on v3.2.1.")).toEqual(["not", "v", "3.2.1"]);
});

test("a script without spaces gives pairs of characters, and one without case gives its words", () => {
  expect(words("连接超时 डेटाबेस שגיאה")).toEqual(["连接", "接超", "超时", "डेटाबेस", "שגיאה"]);
});

test("the vocabulary's short cut finds the same words, the first time and from memory", async () => {
  const vocabulary = new Vocabulary();
  const unit = fc.constantFrom(..."aeB1. _-’é连\n");
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 12 }), (text) => {
      const shape = (list) => list.map((each) => list.indexOf(each));
      const numbers = vocabulary.numbersOf(text, Infinity);
      expect(shape(numbers)).toEqual(shape(words(text)));
      expect(vocabulary.numbersOf(text, Infinity)).toEqual(numbers);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
