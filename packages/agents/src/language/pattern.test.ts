import { expect, test } from "vitest";
import { OUTAGE } from "../outage/phrases.ts";
import { isFiller, URGENT_WORDS } from "./cues.ts";
import { affirms, phrases } from "./pattern.ts";

test.each([
  "Checkout is down",
  "We don't know why prod is down",
  "Could you look, the API is completely down",
  "The site is down since yesterday",
  "Customers can’t log in",
  "No outage in the US, but there is an outage in the EU",
  "Every request is failing",
  "The upload API is down with 500 errors",
  "If anyone is around, checkout is down",
])("%j tells of an outage", (text) => {
  expect(affirms(text, OUTAGE)).toBe(true);
});

test.each([
  "The download is slow",
  "There is no outage",
  "This could cause an outage",
  "Page someone if the gateway is down",
  "Yesterday's outage cost us a sale",
  "The outage is over",
  "The API went down, but it's back up",
  "Postmortem: API outage",
  "Write to the customers about the outage",
  "Latency is down",
  "We're down to three bugs",
  "Priya is offline",
  "Priya is down with the flu",
  "If it is not renewed, all traffic will fail, causing a full outage",
  "If the disk fills: complete outage",
  "Impact: if the disk fills, complete outage",
])("%j tells of no outage", (text) => {
  expect(affirms(text, OUTAGE)).toBe(false);
});

test("a negation reaches across small words, and stops at the end of its clause", () => {
  expect(affirms("It isn’t really that urgent", URGENT_WORDS)).toBe(false);
  expect(affirms("We are no longer blocked", phrases("blocked"))).toBe(false);
  expect(affirms("It is not working, urgent", URGENT_WORDS)).toBe(true);
});

test("a pattern gives the same answer when it is used again", () => {
  expect([affirms("prod is down", OUTAGE), affirms("prod is down", OUTAGE)]).toEqual([true, true]);
});

test("a pattern that is not global is refused, since it would match at one place for ever", () => {
  expect(() => affirms("not down", /down/)).toThrow(/g flag/);
});

test("a title is filler only when that is all it says", () => {
  expect(["TODO", "See above.", "fix it", "Fix it in the parser"].map(isFiller)).toEqual([true, true, true, false]);
});
