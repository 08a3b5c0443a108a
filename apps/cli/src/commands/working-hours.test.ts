import { expect, test } from "vitest";
import { readDays, readHours } from "./working-hours.ts";

test.each([
  ["mon-fri", [1, 2, 3, 4, 5]],
  ["Sun-Thu", [7, 1, 2, 3, 4]],
  ["1,2, thursday", [1, 2, 4]],
])("%j are the days %j", (text, days) => {
  expect(readDays(text)).toEqual(days);
});

test("hours may leave out their minutes", () => {
  expect(readHours("9 - 17:30")).toEqual({ start: "09:00", end: "17:30" });
});

test("what is no day or no span is refused", () => {
  for (const text of ["t", "8", "mon,", "weekdays"]) expect(() => readDays(text)).toThrow("is not a day");
  for (const text of ["9", "9am-5pm", "9-12-17"]) expect(() => readHours(text)).toThrow("must be a span");
});
