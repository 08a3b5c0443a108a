import { STATUS_CODES } from "node:http";
import { unescape as unescapeUrl } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { backOff, DAY, MINUTE, MusterError, messageOf } from "@muster/schema";
import { limits } from "@muster/sources";
import { attempt, clamp } from "es-toolkit";

const TIME_LIMIT = MINUTE;
const MOST_REDIRECTS = 5;
/** A longer wait ends the poll, which later goes on from its cursor. */
const LONGEST_PAUSE = MINUTE;
const MOST_PAUSES = 3;

export interface HttpResponse {
  status: number;
  headers: Headers;
  bytes: Buffer;
}

export interface Service {
  /** The address that an admin set. */
  url: string;
  /** They go to the origin of `url` and nowhere else. */
  credentials: Record<string, string>;
  signal: AbortSignal;
  /** The milliseconds to wait, if this answer is a rate limit of the service's own kind. */
  waitFor?(answer: HttpResponse): number | undefined;
}

export interface HttpRequest {
  headers?: Record<string, string>;
  /** Sent as JSON, in a POST. */
  body?: object;
  /** Statuses beside 200 that the caller deals with. */
  expect?: number[];
}

export class RateLimited extends Error {
  readonly wait: number;

  constructor(wait: number) {
    super("The service's rate limit is reached.");
    this.wait = wait;
  }
}

const ADVICE: Record<number, string> = {
  401: "Its credential is wrong or expired: add it again with --replace.",
  403: "Its credential may not read this.",
  404: "Check its settings, and that its credential may read this.",
};

/** Asks for a path under the service's address, or for a link that the service gave. No error repeats an address. */
export async function request(service: Service, target: string, options: HttpRequest = {}): Promise<HttpResponse> {
  const url = new URL(target.startsWith("/") ? service.url + target : target);
  for (let pauses = 0; ; pauses++) {
    const answer = await follow(service, url, options);
    const { status } = answer;
    const stated = status >= 400 ? retryAfterIn(answer.headers) : undefined;
    const asked = stated ?? service.waitFor?.(answer) ?? (status === 429 ? MINUTE : undefined);
    if (asked === undefined) {
      if (status === 200 || options.expect?.includes(status)) return answer;
      const message = `${url.host} answered ${status} ${STATUS_CODES[status] ?? ""}. ${ADVICE[status] ?? ""}`;
      throw new MusterError("unavailable", message.trim(), { status });
    }
    const first = clamp(asked || 0, 1000, DAY);
    const wait = backOff(pauses + 1, { first, longest: DAY, asked: first });
    if (wait > LONGEST_PAUSE || pauses === MOST_PAUSES) throw new RateLimited(wait);
    await sleep(wait, undefined, { signal: service.signal });
  }
}

export function jsonOf<Body>({ bytes }: HttpResponse): Body {
  const [error, body] = attempt(() => JSON.parse(bytes.toString()));
  if (error) throw new MusterError("unavailable", "The answer is not JSON. Check that the address is the API's.");
  return body;
}

async function follow(service: Service, first: URL, options: HttpRequest): Promise<HttpResponse> {
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    refuseOtherOrigin(service, url);
    const answer = await exchange(service, url, options);
    const location = [301, 302, 303, 307, 308].includes(answer.status) && answer.headers.get("location");
    if (!location) return answer;
    url = new URL(location, url);
  }
  throw new MusterError("unavailable", `${first.host} redirects without end.`);
}

/** With no credential to lose, a request may go on to another host, but only to one that proves its name. */
function refuseOtherOrigin({ url: home, credentials }: Service, url: URL): void {
  if (url.origin === new URL(home).origin) return;
  if (url.protocol === "https:" && !Object.keys(credentials).length) return;
  throw new MusterError("forbidden", `The service points to ${url.origin}. If that is right, add it by that address.`);
}

async function exchange(
  { credentials, signal }: Service,
  url: URL,
  { headers, body }: HttpRequest,
): Promise<HttpResponse> {
  const type = body && { "content-type": "application/json" };
  try {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { "user-agent": "Muster", ...type, ...headers, ...credentials },
      redirect: "manual",
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIME_LIMIT)]),
    });
    return { status: response.status, headers: response.headers, bytes: await boundedBytes(response) };
  } catch (error) {
    throw new MusterError("unavailable", `${url.host} cannot be read: ${messageOf((error as Error).cause ?? error)}`);
  }
}

async function boundedBytes({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > limits.recordBytes) throw new Error("its answer is too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);
}

/** An address to which a credential may go. It may be one itself, so no error repeats it. */
export function readAddress(text: string): URL {
  const url = URL.parse(text.replace(/^webcals?:/i, "https:"));
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url;
  throw new MusterError("invalid", "The address must begin with https://. Plain http is only for this machine.");
}

/** The milliseconds until a time, by the clock of the server that answered, if it tells the time. */
export function waitUntil(headers: Headers, time: number): number {
  return time - (Date.parse(headers.get("date") ?? "") || Date.now());
}

/** How long a server asks to be left alone, in milliseconds. The header holds either seconds or a date. */
export function retryAfterIn(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const wait = /^[\d.]+$/.test(value) ? Number(value) * 1000 : waitUntil(headers, Date.parse(value));
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
}

/** `fetch` refuses an address with a login in it, so that goes into a header. */
export function splitLogin(url: URL): { address: string; login: Record<string, string> } {
  const { origin, pathname, search, username, password } = url;
  const address = origin + pathname + search;
  if (!username && !password) return { address, login: {} };
  return { address, login: { authorization: basicAuthorization(unescapeUrl(username), unescapeUrl(password)) } };
}
