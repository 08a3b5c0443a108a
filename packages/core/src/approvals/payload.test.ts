import { hash } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bindPayload, displayOf, reveal } from "./payload.ts";

test("a payload is bound by its content, whatever the order of its keys", () => {
  const canonical = '{"a":[1,{"x":null,"y":"é"}],"b":1.5}';
  expect(bindPayload({ b: 1.5, a: [1.0, { y: "é", x: null }] })).toEqual({
    payload: canonical,
    payload_hash: hash("sha256", canonical),
  });
});

test("a payload may have 256 KiB and no byte more", () => {
  const ofBytes = (size: number) => "é".repeat(1000) + "x".repeat(size - 2002);
  expect(Buffer.byteLength(bindPayload(ofBytes(262_144)).payload)).toBe(262_144);
  expect(() => bindPayload(ofBytes(262_145))).toThrow(/256 KiB/);
});

test("what JSON cannot carry exactly is refused", () => {
  expect(() => bindPayload({ account: 2 ** 53 })).toThrow(/as a string/);
  expect(() => bindPayload({ text: "\ud83d" })).toThrow(/surrogate/);
});

test("invisible and direction-changing characters are spelt out, and ordinary writing is left alone", () => {
  expect(reveal("a\u202eb\u200bc\u00a0d\u{e0041}e\u3164f\x1bg\ufe0f")).toBe(
    String.raw`a\u{202e}b\u{200b}c\u{a0}d\u{e0041}e\u{3164}f\u{1b}g\u{fe0f}`,
  );
  expect(reveal("Größe 大小 حجم 🚀")).toBe("Größe 大小 حجم 🚀");
});

test("a string's later lines cannot pass for fields", () => {
  expect(displayOf({ run: 'ls\n"safe": true', path: "C:\\new" }).split("\n")).toEqual([
    "{",
    String.raw`  "run": "ls\n`,
    String.raw`    │ \"safe\": true",`,
    String.raw`  "path": "C:\\new"`,
    "}",
  ]);
});

test("the display holds the whole payload, so that no two payloads look the same", async () => {
  const readBack = (display: string) =>
    JSON.parse(
      display
        .replace(/\n *│ /g, "")
        .replace(/\\u\{(\w+)\}|\\./g, (escaped, code) => (code ? String.fromCodePoint(+`0x${code}`) : escaped)),
    );
  await fc.assert(
    fc.property(fc.jsonValue({ stringUnit: "binary" }), (payload) => {
      const display = displayOf(payload);
      expect(JSON.stringify(readBack(display))).toBe(JSON.stringify(payload));
      expect(display).not.toMatch(/[^\P{C}\n]/u);
    }),
    { seed: 1, numRuns: 300 },
  );
});
