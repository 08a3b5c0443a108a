import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { JournalEvent } from "@muster/schema";
import { Webhook } from "standardwebhooks";
import { onTestFinished } from "vitest";
import { sparePort } from "./ports.ts";

export const SIGNING_SECRET = `whsec_${Buffer.from("a secret that is only for tests").toString("base64")}`;

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A webhook receiver on loopback. A test changes `answer` to make it fail or hang. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    receiver.requests.push({ path: request.url ?? "", headers: request.headers, body: await text(request) });
    receiver.answer(response);
  });
  const port = await sparePort();
  await once(server.listen(port, "127.0.0.1"), "listening");
  const receiver = {
    url: `http://127.0.0.1:${port}`,
    requests: [] as Received[],
    answer: (response: ServerResponse): unknown => response.end("ok"),
    /** Throws unless every request is signed. */
    events: (secret = SIGNING_SECRET) =>
      receiver.requests.map(
        ({ body, headers }) => new Webhook(secret).verify(body, headers as Record<string, string>) as JournalEvent,
      ),
    stop: () => server.close().closeAllConnections(),
    start: () => once(server.listen(port, "127.0.0.1"), "listening"),
  };
  onTestFinished(receiver.stop);
  return receiver;
}
