import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { JournalEvent } from "@muster/schema";
import type { Client } from "@muster/schema/client";
import { attempt } from "es-toolkit";
import { Webhook } from "standardwebhooks";

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** Subscribes to every event, and notes the positions of those that come well signed. */
export async function startReceiver(api: Client) {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const verifier = new Webhook(secret);
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const [error, event] = attempt(() => verifier.verify(body, request.headers as never) as JournalEvent);
    if (error) receiver.badlySigned++;
    else if (receiver.positions.has(event.position)) receiver.repeats++;
    else receiver.positions.add(event.position);
    response.writeHead(204).end();
  });
  const receiver = {
    /** In the order of their first arrival. */
    positions: new Set<number>(),
    repeats: 0,
    badlySigned: 0,
    /** The journal's end when it subscribed. */
    subscribedAt: 0,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  receiver.subscribedAt = (await api("webhook_add", { name: "receiver", url, secret })).position;
  return receiver;
}
