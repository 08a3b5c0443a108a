import type { JournalEvent } from "@muster/schema";
import { Webhook } from "standardwebhooks";
import type { Message } from "./post.ts";

/** What Standard Webhooks asks senders to stay under. An event that a receiver refused would hold up all behind it. */
const LARGEST_BODY = 20_000;

function shortened(_: string, value: unknown): unknown {
  if (typeof value === "string") return value.slice(0, 500).toWellFormed();
  return Array.isArray(value) ? value.slice(0, 10) : value;
}

function bodyOf(event: JournalEvent): string {
  const payload = { ...event, timestamp: event.at };
  const whole = JSON.stringify(payload);
  return Buffer.byteLength(whole) <= LARGEST_BODY ? whole : JSON.stringify({ ...payload, truncated: true }, shortened);
}

export function signedMessage(event: JournalEvent, secret: string): Message {
  // A store that is restored from a backup uses positions again, for other events.
  const id = `evt_${event.position}_${Date.parse(event.at)}`;
  // The receiver compares this with its own clock, so it is the machine's.
  const sentAt = new Date();
  const body = bodyOf(event);
  return {
    body,
    headers: {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, sentAt, body),
    },
  };
}
