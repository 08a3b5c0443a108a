import { type TaskDocument, taskKey } from "@muster/schema";
import { maskedOpening } from "./credentials.ts";

/** A batch must fit the 4,096 tokens of context that a local server often has. */
const CHARACTERS_SENT = 900;

/** A task as a model reads it. The clock changes none of this, so an opinion lasts until the task itself changes. */
export function briefOf({ id, title, type, urgency, due, text }: TaskDocument): object {
  return { id: taskKey(id), title, type, urgency, due, text: maskedOpening(text, CHARACTERS_SENT) };
}
