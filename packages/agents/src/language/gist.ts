import type { Signal } from "@muster/schema";
import { excerpt, plain } from "./sentences.ts";

/** What an issue, an alert or a capture is about, as the judge compares it with other work. */
export function itemGist({ title, body }: Pick<Signal, "title" | "body">): string {
  return plain(`${excerpt(title, 200)} ${excerpt(body, 200)}`);
}
