import { expect, test } from "vitest";
import { overloadedMembers } from "./overload.ts";

test("members with more than three urgent tasks are named, the worst first", () => {
  expect(overloadedMembers(Object.entries({ ana: 3, bo: 4, cy: 6 })).map(({ warning }) => warning)).toEqual([
    "cy has 6 high or critical tasks open.",
    "bo has 4 high or critical tasks open.",
  ]);
});
