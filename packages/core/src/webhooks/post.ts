import { retryAfterIn, splitLogin } from "@muster/connectors/http";
import { type JournalEvent, messageOf } from "@muster/schema";
import { version } from "@muster/schema/version";
import { Webhook } from "standardwebhooks";

const ANSWER_TIME = 15_000;

export interface Message {
  body: string;
  headers?: Record<string, string>;
}

export interface Outcome {
  status: number | null;
  /** Null if it was delivered. It never quotes the address or the answer, which may repeat the address. */
  error: string | null;
  /** How long the receiver asked to be left alone, in milliseconds. */
  retryAfter?: number;
}

export async function post(url: string, { body, headers }: Message, signal: AbortSignal): Promise<Outcome> {
  const { address, login } = splitLogin(new URL(url));
  const timeout = AbortSignal.timeout(ANSWER_TIME);
  try {
    const response = await fetch(address, {
      method: "POST",
      body,
      headers: { "content-type": "application/json", "user-agent": `Muster/${version}`, ...login, ...headers },
      redirect: "manual",
      signal: AbortSignal.any([signal, timeout]),
    });
    await response.body?.cancel().catch(() => {});
    return outcomeOf(response);
  } catch (error) {
    return { status: null, error: timeout.aborted ? `No answer within ${ANSWER_TIME / 1000} seconds` : causeOf(error) };
  }
}

function outcomeOf({ ok, status, headers }: Response): Outcome {
  if (ok) return { status, error: null };
  const error = `Answered ${status}${status < 400 ? ", and redirects are not followed" : ""}`;
  return { status, error, retryAfter: retryAfterIn(headers) };
}

function causeOf(error: unknown): string {
  const { cause = error } = error as Error;
  return `Could not be reached: ${(cause as NodeJS.ErrnoException).code ?? messageOf(cause)}`;
}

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
