import type { Ask } from "./prompt.ts";

/** A model that gives these replies, by prompt name, and is down for any other prompt. */
export function answering(replies: Record<string, unknown>): Ask {
  return async (prompt, input) => {
    const cost = { model: "scripted", tokens: 10, ms: 1 };
    const scripted = replies[prompt.name];
    if (scripted === undefined) return { ok: false, failure: "failed", cause: "The model is down.", ...cost };
    const reply = typeof scripted === "function" ? scripted(prompt.data(input)) : scripted;
    return { ok: true, reply: prompt.reply.parse(reply), cutOff: false, ...cost };
  };
}
