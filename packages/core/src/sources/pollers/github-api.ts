import { MINUTE } from "@muster/schema";
import { waitUntil } from "../../http-headers.ts";
import type { Answer, Service } from "../http.ts";
import type { Poll } from "../poller.ts";

export function githubService({ settings, secret, signal }: Poll<{ url: string }, unknown>): Service {
  return { url: settings.url, credentials: { authorization: `Bearer ${secret}` }, signal, waitFor };
}

/** GitHub answers a limit with 403 as well as 429. */
function waitFor({ status, headers, bytes }: Answer): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.get("x-ratelimit-remaining") === "0") {
    return waitUntil(headers, Number(headers.get("x-ratelimit-reset")) * 1000);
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
