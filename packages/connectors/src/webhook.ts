import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { SourceType } from "@muster/schema/source-types";

export interface HookRequest {
  body: Buffer;
  /** The empty string if it is absent. */
  header(name: string): string;
  /** In milliseconds, by the machine's clock, which is the one that a sender's agrees with. */
  arrived: number;
}

/** Says why a request is not from the holder of the secret, or nothing if it is. */
type Check = (request: HookRequest, secret: string) => string | undefined;

/** Its source type has the name of its service. */
export interface Webhook extends Omit<SourceType, "every" | "settings"> {
  check: Check;
  /** The answer to a request that only tests the address. */
  handshake?(body: Buffer): object | undefined;
  /**
   * Its bodies don't say when they were sent, so the same bytes again may be news. For any other sender they are a
   * redelivery or a replay. That is surer than a delivery's id, which is seldom signed and not always kept.
   */
  repeatsItself?: boolean;
  /** It tells of outages, so its deliveries go before a backlog of others. */
  alerting?: boolean;
}

/** Judged by the bytes, since `curl -d` calls JSON a form. */
export function isForm(body: Buffer): boolean {
  return body.toString("latin1", 0, 8) === "payload=";
}

/** In a time that tells nothing of the expected text, its length included. */
function isSame(given: string, expected: string): boolean {
  return timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", expected, "buffer"));
}

export function hmac(key: string | Buffer, ...parts: (string | Buffer)[]): Buffer {
  return parts.reduce((mac, part) => mac.update(part), createHmac("sha256", key)).digest();
}

/** A header may hold several signatures while a secret is being changed. */
export function checkSignature({ header }: HookRequest, name: string, expected: string): string | undefined {
  if (!header(name)) return `It has no ${name} header. Give the sender the secret.`;
  const signatures = header(name).split(/,(?=v1=)|,? +/, 20);
  return signatures.some((signature) => isSame(signature, expected))
    ? undefined
    : `Its ${name} does not fit. The sender has another secret.`;
}

/** The usual scheme: the HMAC of the body, in hex. */
export function signedIn(name: string, prefix = ""): Check {
  return (request, secret) => checkSignature(request, name, prefix + hmac(secret, request.body).toString("hex"));
}

export function checkToken(token: string, secret: string): string | undefined {
  if (!token) return "It has no token. Give the sender the secret.";
  return isSame(token, secret) ? undefined : "Its token is wrong. The sender has another secret.";
}

/** As a bearer token, or as the password of any user. */
export const authorized: Check = ({ header }, secret) => {
  const [, scheme = "", credentials = ""] = /^(Basic|Bearer) +(.*)/i.exec(header("Authorization")) ?? [];
  if (scheme.toLowerCase() !== "basic") return checkToken(credentials, secret);
  const login = Buffer.from(credentials, "base64").toString();
  return checkToken(login.slice(login.indexOf(":") + 1), secret);
};

export function checkTime({ arrived }: HookRequest, sent: number, windowSeconds = 300): string | undefined {
  if (Math.abs(arrived - sent) <= windowSeconds * 1000) return undefined;
  return `Its time is more than ${windowSeconds} seconds off. It is a replay, or a clock is wrong.`;
}
