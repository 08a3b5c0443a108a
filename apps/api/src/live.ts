import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { JournalHead } from "@muster/core/journal/head";
import { numberEvents, readEvents } from "@muster/core/journal/journal";
import { contextOf, refusalFor } from "@muster/core/operations/perform";
import { readNumberCursor } from "@muster/core/paging";
import type { Listener } from "@muster/core/runtime/call";
import type { Runtime } from "@muster/core/runtime/context";
import { parseInput } from "@muster/schema";
import { paging, taskId } from "@muster/schema/operations/contract";
import type { FastifyInstance, FastifyReply } from "fastify";
import { z } from "zod";
import { identify, requiring } from "./identify.ts";

/** Under the minute after which proxies commonly cut a quiet connection. */
const HEARTBEAT = 15_000;
const EVENTS_IN_A_READ = 200;

const eventStreamQuery = z.strictObject({ cursor: paging.cursor, task: taskId.optional() });

const EVENT_STREAM_HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

/** The journal as server-sent events. */
export function serveLiveEvents(app: FastifyInstance, runtime: Runtime): void {
  const head = new JournalHead(runtime);
  const options = { onRequest: requiring(runtime, "read"), exposeHeadRoute: false };

  app.get("/events/stream", options, async (request, reply) => {
    const { cursor, task } = parseInput(eventStreamQuery, request.query);
    const context = contextOf(runtime, request.identity);
    const end = await numberEvents(context);
    // A browser reconnects to the same address, so its header is newer than its query.
    const start = Math.min(end, readNumberCursor(request.headers["last-event-id"]?.toString() || cursor, end));

    const response = reply.hijack().raw.writeHead(200, EVENT_STREAM_HEADERS);
    const left = new AbortController();
    response.on("close", () => left.abort());
    if (request.socket.destroyed) left.abort();
    const signal = AbortSignal.any([left.signal, app.draining]);

    async function* messages(): AsyncGenerator<string> {
      // With an id from the start, a client that is cut off before the first event still resumes where it began.
      yield `retry: 1000\nid: ${start}\n\n`;
      for (let after = start; !signal.aborted; ) {
        const grew = await head.passes(after, HEARTBEAT, signal);
        if (signal.aborted) return;
        const read = grew ? await readEvents(context, { after, limit: EVENTS_IN_A_READ, task }) : undefined;
        // After the read, so that nothing from after a revocation gets out.
        await identify(runtime, request);
        if (!read) yield ":\n\n";
        for (const event of read?.events ?? []) yield `id: ${event.position}\ndata: ${JSON.stringify(event)}\n\n`;
        after = read?.reached ?? after;
      }
    }
    await writeAll(messages(), response, signal).catch((err) => runtime.log.debug({ err }, "a stream of events ended"));
  });
}

/** Takes no more than the client has room for. One that has stopped reading is cut off when the stream ends. */
async function writeAll(texts: AsyncIterable<string>, response: ServerResponse, signal: AbortSignal): Promise<void> {
  try {
    for await (const text of texts) if (!response.write(text)) await once(response, "drain", { signal });
  } finally {
    if (response.writableLength) response.destroy();
    else response.end();
  }
}

/**
 * Sends `progress` events, and then one `result` or `error`. The stream begins with the first event, so a refusal
 * before that keeps its status code.
 */
export async function streamProgress(
  runtime: Runtime,
  reply: FastifyReply,
  work: (listener: Listener) => Promise<unknown>,
): Promise<void> {
  const { raw: response } = reply;
  const send = (event: string, data: unknown): void => {
    if (!response.headersSent) reply.hijack().raw.writeHead(200, EVENT_STREAM_HEADERS);
    response.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
  };
  const left = new AbortController();
  response.on("close", () => left.abort());
  const heartbeat = setInterval(() => response.headersSent && response.write(":\n\n"), HEARTBEAT);
  try {
    send("result", await work({ signal: left.signal, tell: (text) => send("progress", { text }) }));
  } catch (error) {
    if (!response.headersSent) throw error;
    if (left.signal.aborted) return;
    const { code, message } = refusalFor(runtime, error);
    send("error", { error: { code, message } });
  } finally {
    clearInterval(heartbeat);
    if (response.headersSent) response.end();
  }
}
