import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { JournalHead } from "@muster/core/journal/head";
import { numberEvents, readEvents } from "@muster/core/journal/journal";
import { contextOf } from "@muster/core/operations/perform";
import { readNumberCursor } from "@muster/core/paging";
import type { Context, Runtime } from "@muster/core/runtime/context";
import { parseInput } from "@muster/schema";
import { eventStreamQuery } from "@muster/schema/operations/webhooks";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { identify, requiring } from "./identify.ts";

/** Under the minute after which proxies commonly cut a quiet connection. */
export const HEARTBEAT = 15_000;
const EVENTS_IN_A_READ = 200;

export const EVENT_STREAM_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

interface Follower {
  request: FastifyRequest;
  context: Context;
  after: number;
  task?: number;
  signal: AbortSignal;
}

/** The journal as server-sent events. */
export function serveLiveEvents(app: FastifyInstance, runtime: Runtime): void {
  const head = new JournalHead(runtime);

  app.get(
    "/events/stream",
    { onRequest: requiring(runtime, "read"), exposeHeadRoute: false },
    async (request, reply) => {
      const { cursor, task } = parseInput(eventStreamQuery, request.query);
      const context = contextOf(runtime, request.identity);
      const end = await numberEvents(context);
      // A browser reconnects to the same address, so its header is newer than its query.
      const after = Math.min(end, readNumberCursor(request.headers["last-event-id"]?.toString() || cursor, end));

      const response = reply.hijack().raw.writeHead(200, EVENT_STREAM_HEADERS);
      const left = new AbortController();
      response.on("close", () => left.abort());
      if (request.socket.destroyed) left.abort();
      const signal = AbortSignal.any([left.signal, app.draining]);
      await pour(messages(head, { request, context, after, task, signal }), response, signal).catch((err) =>
        runtime.log.debug({ err }, "a stream of events ended"),
      );
    },
  );
}

async function* messages(
  head: JournalHead,
  { request, context, after, task, signal }: Follower,
): AsyncGenerator<string> {
  // With an id from the start, a client that is cut off before the first event still resumes where it began.
  yield `retry: 1000\nid: ${after}\n\n`;
  for (let position = after; !signal.aborted; ) {
    const grew = await head.passes(position, HEARTBEAT, signal);
    if (signal.aborted) return;
    const read = grew ? await readEvents(context, { after: position, limit: EVENTS_IN_A_READ, task }) : undefined;
    // After the read, so that nothing from after a revocation gets out.
    await identify(context.runtime, request);
    if (!read) yield ":\n\n";
    for (const event of read?.events ?? []) yield `id: ${event.position}\ndata: ${JSON.stringify(event)}\n\n`;
    position = read?.reached ?? position;
  }
}

/** Takes no more than the client has room for. One that has stopped reading is cut off when the stream ends. */
async function pour(texts: AsyncIterable<string>, response: ServerResponse, signal: AbortSignal): Promise<void> {
  try {
    for await (const text of texts) if (!response.write(text)) await once(response, "drain", { signal });
  } finally {
    if (response.writableLength) response.destroy();
    else response.end();
  }
}
