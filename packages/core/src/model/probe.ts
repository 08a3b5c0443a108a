import type { Prompt } from "@muster/agents/model/prompt";
import { readReply } from "@muster/agents/model/reply";
import { uniq } from "es-toolkit";
import { z } from "zod";
import type { ModelSettings } from "../model-settings.ts";
import { attemptCall } from "./attempts.ts";
import { questionOf } from "./question.ts";

const probe: Prompt<null, { ready: boolean }> = {
  name: "doctor",
  version: 1,
  tier: "standard",
  instructions: "Say that you are ready.",
  data: () => ({}),
  reply: z.object({ ready: z.boolean() }),
};

/** Asks each model one question that holds nothing of the team's. It needs no store, and throws what is wrong. */
export async function probeModels(settings: ModelSettings): Promise<string> {
  const names = uniq(Object.values(settings.names));
  for (const name of names) {
    const attempted = await attemptCall(settings, questionOf(name, probe, null));
    if ("failure" in attempted) throw new Error(`${name}: ${attempted.cause}`);
    if (!readReply(attempted.completion.content, probe.reply)) {
      throw new Error(`${name} answers, but not in JSON. Try another model, or raise MUSTER_MODEL_REPLY_TOKENS.`);
    }
  }
  return `${names.join(" and ")} at ${new URL(settings.url).host}`;
}
