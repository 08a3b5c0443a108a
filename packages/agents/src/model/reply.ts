import { jsonrepair } from "jsonrepair";
import type { z } from "zod";

const STRING_OR_MARK = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\],]/gs;
/** Repair slows down with the square of some texts. This is far past the usual limit on a reply. */
const LONGEST_REPAIRED = 40_000;

/** The object that the text begins with. If it never closes, that is all before its unfinished item or field. */
function finishedPart(text: string): { json: string; cutOff: boolean } {
  let [depth, listDepth, finished] = [0, 0, 0];
  for (const { 0: mark, index } of text.matchAll(STRING_OR_MARK)) {
    if (mark.startsWith('"')) continue;
    if (mark === "{" || mark === "[") depth++;
    if (mark === "}" || mark === "]") depth--;
    if (depth === 0) return { json: text.slice(0, index + 1), cutOff: false };
    if (depth < listDepth) listDepth = 0;
    if (mark === "[") listDepth ||= depth;
    const isWithinItem = listDepth > 0 && depth > listDepth;
    if (!isWithinItem) finished = mark === "," ? index : index + 1;
  }
  return { json: text.slice(0, finished), cutOff: true };
}

/** Reads a model's words as its schema, past any thinking, fence or chatter around them. */
export function readReply<Reply>(
  content: string,
  schema: z.ZodType<Reply>,
): { reply: Reply; cutOff: boolean } | undefined {
  const spoken = content.trimStart().startsWith("<think>") ? (content.split("</think>")[1] ?? "") : content;
  const start = spoken.indexOf("{", spoken.trimStart().startsWith("{") ? 0 : spoken.indexOf("```"));
  if (start < 0) return undefined;
  const { json, cutOff } = finishedPart(spoken.slice(start));
  try {
    return {
      reply: schema.parse(JSON.parse(json.length > LONGEST_REPAIRED ? json : jsonrepair(json), storable)),
      cutOff,
    };
  } catch {
    return undefined;
  }
}

function storable(_: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed().replaceAll("\0", "") : value;
}
