import { refusalFor } from "@muster/core/operations/perform";
import type { Listener } from "@muster/core/runtime/call";
import type { Runtime } from "@muster/core/runtime/context";
import type { FastifyReply } from "fastify";
import { EVENT_STREAM_HEADERS, HEARTBEAT } from "./live.ts";

export function wantsOnlyJson(accept = ""): boolean {
  return accept.includes("application/json") && !accept.includes("text/event-stream");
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
