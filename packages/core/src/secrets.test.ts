import { expect, test } from "vitest";
import { seal, unseal } from "./secrets.ts";

const runtime = { settings: { secretKey: "the key of this store" } };

test.each(["", "hunter2", "pässword 🔑\n"])("%j comes back from its seal", (text) => {
  expect(unseal(runtime, seal(runtime, text))).toBe(text);
});

test("a seal shows neither its text nor that two texts are the same", () => {
  const sealed = seal(runtime, "hunter2");
  expect(Buffer.from(sealed, "base64url").includes("hunter2")).toBe(false);
  expect(seal(runtime, "hunter2")).not.toBe(sealed);
});

test("a missing key, another key and a damaged seal are each refused by the setting's name", () => {
  const sealed = seal(runtime, "hunter2");
  expect(() => seal({ settings: {} }, "hunter2")).toThrow("MUSTER_SECRET_KEY is not set");
  expect(() => unseal({ settings: {} }, sealed)).toThrow("MUSTER_SECRET_KEY is not set");
  expect(() => unseal({ settings: { secretKey: "the key of another store" } }, sealed)).toThrow("does not open");
  for (const damaged of ["", sealed.slice(4), sealed.slice(0, -4)]) {
    expect(() => unseal(runtime, damaged)).toThrow("does not open with this MUSTER_SECRET_KEY");
  }
});
