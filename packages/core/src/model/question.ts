import { type Message, messagesOf, type Prompt } from "@muster/agents/model/prompt";
import { omit } from "es-toolkit";
import { z } from "zod";

/** A prompt with its input, as it leaves the machine. */
export interface Question {
  model: string;
  prompt: string;
  messages: Message[];
  schema: Record<string, unknown>;
}

export function questionOf<Input>(model: string, prompt: Prompt<Input, unknown>, input: Input): Question {
  const override = ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void => {
    // Zod spells out the range of safe integers, which only costs tokens.
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  };
  const schema = omit(z.toJSONSchema(prompt.reply, { override }), ["$schema"]);
  return { model, prompt: prompt.name, messages: messagesOf(prompt, input, schema), schema };
}
