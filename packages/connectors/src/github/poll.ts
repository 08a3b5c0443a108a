import { MINUTE } from "@muster/schema";
import { readWithShapes } from "@muster/sources";
import { omit, pick } from "es-toolkit";
import { type HttpResponse, jsonOf, request, type Service, waitUntil } from "../http.ts";
import {
  type FeedCursor,
  type FeedPage,
  jsonParts,
  type Page,
  type Poll,
  readFeed,
  removalPart,
  type Stub,
} from "../poller.ts";
import { shapes } from "./read.ts";

type RepoCursor = Record<string, FeedCursor>;

interface List {
  path: string;
  state?: "open" | "all";
}

/** The open lists are read once, for work that is older than the others reach back. */
const lists: List[] = [
  { path: "issues", state: "open" },
  { path: "pulls", state: "open" },
  { path: "issues", state: "all" },
  { path: "pulls", state: "all" },
  { path: "issues/comments" },
];

export async function* pollGithubRepo(
  poll: Poll<{ url: string; repo: string }, RepoCursor>,
): AsyncGenerator<Page<RepoCursor>> {
  const { settings, now } = poll;
  const service = githubService(poll);
  let cursor = poll.cursor ?? {};
  for (const list of lists) {
    const name = `${settings.repo}/${list.path}`;
    const key = `${list.path} ${list.state ?? "all"}`;
    if (list.state === "open" && cursor[key]?.first === false) continue;
    const readPage = (at: FeedCursor): Promise<FeedPage> => readList(service, { ...list, path: name }, at);
    for await (const page of readFeed({ name, cursor: cursor[key], now }, readPage)) {
      cursor = { ...cursor, [key]: page.cursor };
      yield { ...page, cursor };
    }
  }
}

async function readList(service: Service, { path, state }: List, at: FeedCursor): Promise<FeedPage> {
  const since = state === "open" ? undefined : `${at.since.slice(0, 19)}Z`;
  const order = { sort: "updated", direction: "desc", per_page: "100" };
  const query = new URLSearchParams({ ...order, ...(state && { state }), ...(since && { since }) });
  const headers = unlessUnchanged(at.next ? undefined : at.etag);
  const answer = await request(service, at.next ?? `/repos/${path}?${query}`, { headers, expect: [304] });
  if (answer.status === 304) return { records: [], etag: at.etag };
  const items = jsonOf<Item[]>(answer);
  // The list of pull requests ignores `since`. The list of issues holds them too, but without their reviewers.
  const changed = items.filter(({ updated_at }) => !since || updated_at >= since);
  return {
    records: changed.filter((item) => !item.pull_request),
    newest: items[0]?.updated_at,
    next: changed.length === items.length ? nextLink(answer) : undefined,
    etag: answer.headers.get("etag"),
  };
}

interface Item {
  url: string;
  number: number;
  state: string;
  updated_at: string;
  pull_request?: { url: string };
}

interface Followed {
  updated: string;
  etag?: string;
  remains: Stub;
  stable?: string;
}

/** The open items, by their address in the API. */
type MineCursor = Record<string, Followed>;
type Mine = Poll<{ url: string }, MineCursor>;

const LISTS = [
  "/issues?filter=assigned&state=open&per_page=100",
  `/search/issues?q=${encodeURIComponent("is:pr is:open archived:false review-requested:@me")}&per_page=100`,
];

/** An item that leaves the lists may have closed, or only passed to someone else, so it is followed to its end. */
export async function* pollGithubMine(poll: Mine): AsyncGenerator<Page<MineCursor>> {
  const service = githubService(poll);
  if (!poll.cursor)
    yield { parts: [], cursor: {}, alias: jsonOf<{ login: string }>(await request(service, "/user")).login };
  const listed = new Map<string, string>();
  for await (const item of listMine(service)) listed.set(item.pull_request?.url ?? item.url, item.updated_at);
  let cursor = poll.cursor ?? {};
  for (const address of new Set([...listed.keys(), ...Object.keys(cursor)])) {
    const known = cursor[address];
    if (known && known.updated === listed.get(address)) continue;
    const change = await readChange(poll, address, known);
    if (!change) continue;
    cursor = change.cursor ? { ...cursor, [address]: change.cursor } : omit(cursor, [address]);
    yield { ...change, cursor };
  }
}

async function* listMine(service: Service): AsyncGenerator<Item> {
  for (const list of LISTS) {
    for (let target: string | undefined = list; target; ) {
      const answer = await request(service, target);
      const found = jsonOf<Item[] | { items: Item[] }>(answer);
      yield* Array.isArray(found) ? found : found.items;
      target = nextLink(answer);
    }
  }
}

async function readChange(poll: Mine, address: string, known?: Followed): Promise<Page<Followed | null> | undefined> {
  const options = { headers: unlessUnchanged(known?.etag), expect: [304, 404, 410] };
  const answer = await request(githubService(poll), address, options);
  if (answer.status === 304) return undefined;
  // Only 410 says that it was deleted. A token that has lost its access gets 404, and may get the item again later.
  if (answer.status === 404) return undefined;
  const gone = known ? [removalPart(known.remains, poll.now)] : [];
  if (answer.status === 410) return { parts: gone, cursor: null };

  const item = jsonOf<Item>(answer);
  const parts = jsonParts(poll.name, [item]);
  const { signal, provenance } = (parts[0] && (await readWithShapes(parts[0], poll.zone, shapes)).signals[0]) ?? {};
  if (!signal) return { parts, cursor: null };
  const stable = provenance?.stable?.id;
  if (known && known.remains.id !== signal.id) {
    // In a renamed repository it is the same item. Transferred alone, it is a new one, with an id and number of its own.
    const isSame = known.stable && stable ? known.stable === stable : address.endsWith(`/${item.number}`);
    if (!isSame) return { parts: [...gone, ...parts], cursor: null };
  }
  const remains = pick(signal, ["source", "id", "kind", "title", "url"]);
  const followed = { updated: item.updated_at, etag: answer.headers.get("etag") ?? undefined, remains, stable };
  return { parts, cursor: item.state === "open" ? followed : null };
}

function githubService({ settings, secret, signal }: Poll<{ url: string }, unknown>): Service {
  return { url: settings.url, credentials: { authorization: `Bearer ${secret}` }, signal, waitFor };
}

/** GitHub answers a limit with 403 as well as 429. */
function waitFor({ status, headers, bytes }: HttpResponse): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.get("x-ratelimit-remaining") === "0") {
    return waitUntil(headers, Number(headers.get("x-ratelimit-reset")) * 1000);
  }
  return bytes.includes("rate limit") ? MINUTE : undefined;
}

function nextLink({ headers }: HttpResponse): string | undefined {
  return /<([^<>]+)>; *rel="next"/.exec(headers.get("link") ?? "")?.[1];
}

/** An answer of 304 does not count against the rate limit. */
function unlessUnchanged(etag: string | undefined): Record<string, string> {
  return etag ? { "if-none-match": etag } : {};
}
