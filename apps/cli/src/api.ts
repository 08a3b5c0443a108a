import { setTimeout as sleep } from "node:timers/promises";
import { homeFolder } from "@muster/core/home";
import { type Client, type ClientOptions, createClient } from "@muster/schema/client";
import { MusterError } from "@muster/schema/errors";
import type { Page } from "@muster/schema/operations/contract";
import { showProgress } from "./print/output.ts";
import { oneLine } from "./print/text.ts";
import { readLocalAccess } from "./stack/access.ts";
import { overNodeHttp } from "./transport.ts";

const PATIENCE_SECONDS = 15 * 60;

/** Waits while the server is past a limit, but not for ever, since nobody may be watching. */
function patience(): ClientOptions["waitOut"] {
  let waited = 0;
  return async (refusal, seconds) => {
    if (waited >= PATIENCE_SECONDS) throw refusal;
    showProgress();
    if (!waited) console.error(`${oneLine(refusal.message)} Waiting to try again.`);
    waited += seconds;
    await sleep(seconds * 1000);
  };
}

/** The server that the CLI talks to, and as whom. */
export function connection(env: NodeJS.ProcessEnv = process.env): ClientOptions {
  const local = readLocalAccess(homeFolder(env));
  const url = env.MUSTER_URL || local?.url;
  if (!url)
    throw new MusterError("unavailable", 'Muster is not running. Start it with "muster up", or set MUSTER_URL.');
  // The local owner's token must never go to another server.
  const token = env.MUSTER_TOKEN || (url.replace(/\/$/, "") === local?.url ? local.token : undefined);
  if (!token) throw new MusterError("unauthorized", `Set MUSTER_TOKEN to a token for ${url}.`);
  const actor = env.MUSTER_ACTOR && { "muster-actor": encodeURIComponent(env.MUSTER_ACTOR) };
  return { url, token, headers: { "muster-interface": "cli", ...actor }, waitOut: patience() };
}

export const api: Client = (...call) => createClient(connection(), overNodeHttp)(...call);

const LARGEST_PAGE = 1000;

/** Follows a list's cursor until it has `limit` items, or all. */
export async function readPages<Item>(
  read: (paging: { limit: number; cursor?: string }) => Promise<Page<Item>>,
  limit = Number.POSITIVE_INFINITY,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: Math.min(LARGEST_PAGE, limit - items.length), cursor });
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor && items.length < limit);
  return { items, next_cursor: cursor ?? null };
}
