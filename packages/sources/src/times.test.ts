import { expect, test } from "vitest";
import { dayOrderOf, readTime } from "./times.ts";

test.each([
  ["2027-01-04", "2027-01-04"],
  ["2027-01-04T10:00:00.123456789+05:30", "2027-01-04T04:30:00.123Z"],
  ["2027-07-04 10:00", "2027-07-04T08:00:00.000Z"],
  ["2027-01-04 10:00:00 UTC", "2027-01-04T10:00:00.000Z"],
  ["04/Jan/27 12:05 AM", "2027-01-03T23:05:00.000Z"],
  ["Jan/04/27 1:05 PM", "2027-01-04T12:05:00.000Z"],
  ["Mon, 4 Jan 2027 10:00:00 -0800 (PST)", "2027-01-04T18:00:00.000Z"],
  ["Mon Jan 04 2027 10:00:00 GMT+0100 (Central European Standard Time)", "2027-01-04T09:00:00.000Z"],
  ["January 4th, 2027 at 3pm", "2027-01-04T14:00:00.000Z"],
  ["4 Jan 99", "1999-01-04"],
  ["4.1.2027", "2027-01-04"],
  ["2027/1/4", "2027-01-04"],
  ["1/24/2027", "2027-01-24"],
  ["1800000000.5", "2027-01-15T08:00:00.500Z"],
  ["1800000000000", "2027-01-15T08:00:00.000Z"],
])("%s is read as %s", (written, time) => {
  expect(readTime(written, "Europe/Berlin")).toBe(time);
});

test.each(["2027-02-30", "2027-01-04T25:00", "soon", "4 Smarch 2027", "2027-01-04 10:00 XYZ"])(
  "%s is refused",
  (written) => {
    expect(() => readTime(written, "UTC")).toThrow("is not a date");
  },
);

test("a date that reads two ways is refused, unless its neighbours prove the order", () => {
  expect(() => readTime("01/02/2027", "UTC")).toThrow("day first or month first");
  expect(readTime("01/02/2027", "UTC", dayOrderOf(["25/01/2027"]))).toBe("2027-02-01");
  expect(dayOrderOf(["25/01/2027", "01/25/2027"])).toBeUndefined();
});
