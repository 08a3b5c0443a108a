import { expect, test } from "vitest";
import { z } from "zod";
import { operations } from "./operations/index.ts";
import { secret, withoutSecrets } from "./secret.ts";

test("a secret is removed however deep it lies, and a field of the same name or shape stays", () => {
  const text = z.string();
  const item = z.object({ key: secret(text).describe("Shown once").optional(), name: text });
  const answer = z.union([z.null(), z.object({ key: text, items: z.array(item) }).nullable()]);
  expect(withoutSecrets(answer, { key: "open", items: [{ key: "s3cret", name: "a" }] })).toEqual({
    key: "open",
    items: [{ key: null, name: "a" }],
  });
});

test("no write answers with a field that is named like a secret and is not marked as one", () => {
  const sample = { token: "x", claim_token: "x", secret: "x", password: "x", sign_in_url: "x" };
  const leaks = Object.entries(operations).flatMap(([name, { route, output }]) => {
    const described = JSON.stringify(z.toJSONSchema(output));
    const kept = withoutSecrets(output, sample) as Record<string, unknown>;
    const unmarked = Object.keys(sample).filter((field) => described.includes(`"${field}":`) && kept[field]);
    return route.startsWith("GET") ? [] : unmarked.map((field) => `${name}.${field}`);
  });
  expect(leaks).toEqual([]);
});
