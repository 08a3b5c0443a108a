import { MINUTE } from "@muster/schema";
import { type Answer, type Service, waitUntil } from "../http.ts";
import type { Poll } from "../poller.ts";

export function githubService({ settings, secret, signal }: Poll<{ url: string }, unknown>): Service {
  return { url: settings.url, credentials: { authorization: `Bearer ${secret}` }, signal, waitFor };
}

/** GitHub answers a limit with 403 as well as 429. */
function waitFor(answer: Answer): number | undefined {
  const { status, headers, bytes } = answer;
  if (status !== 403 && status !== 429) return undefined;
  if (headers.get("x-ratelimit-remaining") === "0") {
    return waitUntil(answer, Number(headers.get("x-ratelimit-reset")) * 1000);
  }
  return bytes.includes("rate limit") ? MINUTE : undefined;
}

export function nextLink({ headers }: Answer): string | undefined {
  return /<([^<>]+)>; *rel="next"/.exec(headers.get("link") ?? "")?.[1];
}

/** An answer of 304 does not count against the rate limit. */
export function unlessUnchanged(etag: string | undefined): Record<string, string> {
  return etag ? { "if-none-match": etag } : {};
}
