import { unescape as unescapeUrl } from "node:querystring";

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
