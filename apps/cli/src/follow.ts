import { setTimeout as sleep } from "node:timers/promises";
import { type JournalEvent, MusterError } from "@muster/schema";
import { send } from "@muster/schema/client";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { connection } from "./api.ts";

/** The journal from a position on, for ever. It waits out a restart of the server, and ends only with a refusal. */
export async function* followEvents(after: number, task?: string): AsyncGenerator<JournalEvent> {
  for (let cursor = after; ; await sleep(1000)) {
    try {
      const query = new URLSearchParams({ cursor: String(cursor), ...(task && { task }) });
      const { body } = await send(connection(), `/events/stream?${query}`);
      const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { data } of messages ?? []) {
        const event: JournalEvent = JSON.parse(data);
        cursor = event.position;
        yield event;
      }
    } catch (error) {
      if (error instanceof MusterError && error.code !== "unavailable") throw error;
    }
  }
}
