import { expect, test } from "vitest";
import { z } from "zod";
import { readReply } from "./reply.ts";

const schema = z.object({ items: z.array(z.object({ text: z.string(), tags: z.array(z.string()) })) });
const items = [
  { text: 'a "quoted" {brace}, and ]', tags: ["x", "y"] },
  { text: "second", tags: [] },
  { text: "third\\", tags: ["z"] },
];
const json = JSON.stringify({ items });

test.each([
  json,
  `Sure {as asked}:\n\`\`\`json\n${json}\n\`\`\`\nAnything {else}?`,
  `<think>Maybe {"items": []}?</think>\n${json}`,
  `Here: ${json.replace(/]}$/, ",]}")} Done.`,
])("a reply is read from %j", (content) => {
  expect(readReply(content, schema)).toEqual({ reply: { items }, cutOff: false });
});

test("wherever a reply is cut off, its finished items stay and its unfinished one goes", () => {
  for (let end = json.indexOf("[") + 1; end < json.length; end++) {
    const text = json.slice(0, end);
    const finished = items.filter((item) => text.includes(JSON.stringify(item)));
    expect(readReply(text, schema), text).toEqual({ reply: { items: finished }, cutOff: true });
  }
});

test.each(["", "No.", '{"answer": "half a sente', '<think>{"answer": "still thinking"}', '{"answer": 7}'])(
  "%j is no reply",
  (content) => {
    expect(readReply(content, z.object({ answer: z.string() }))).toBeUndefined();
  },
);

test("a reply far longer than any prompt asks for is read if it is whole, and is not repaired", () => {
  const long = JSON.stringify({ items: [{ text: "a".repeat(50_000), tags: [] }] });
  expect(readReply(long, schema)).toMatchObject({ cutOff: false });
  expect(readReply(long.replace(/]}$/, ",]}"), schema)).toBeUndefined();
});
