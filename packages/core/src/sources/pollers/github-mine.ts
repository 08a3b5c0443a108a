import { readDelivery } from "@muster/sources";
import { omit, pick } from "es-toolkit";
import { ask, jsonOf, type Service } from "../http.ts";
import { gonePart, jsonParts, type Page, type Poll, type Remains } from "../poller.ts";
import { githubService, nextLink, unlessUnchanged } from "./github-api.ts";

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
  remains: Remains;
  stable?: string;
}

/** The open items, by their address in the API. */
type Cursor = Record<string, Followed>;
type Mine = Poll<{ url: string }, Cursor>;

const LISTS = [
  "/issues?filter=assigned&state=open&per_page=100",
  `/search/issues?q=${encodeURIComponent("is:pr is:open archived:false review-requested:@me")}&per_page=100`,
];

/** An item that leaves the lists may have closed, or only passed to someone else, so it is followed to its end. */
export async function* pollGithubMine(poll: Mine): AsyncGenerator<Page<Cursor>> {
  const service = githubService(poll);
  if (!poll.cursor)
    yield { parts: [], cursor: {}, alias: jsonOf<{ login: string }>(await ask(service, "/user")).login };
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
      const answer = await ask(service, target);
      const found = jsonOf<Item[] | { items: Item[] }>(answer);
      yield* Array.isArray(found) ? found : found.items;
      target = nextLink(answer);
    }
  }
}

async function readChange(poll: Mine, address: string, known?: Followed): Promise<Page<Followed | null> | undefined> {
  const question = { headers: unlessUnchanged(known?.etag), expect: [304, 404, 410] };
  const answer = await ask(githubService(poll), address, question);
  if (answer.status === 304) return undefined;
  // Only 410 says that it was deleted. A token that has lost its access gets 404, and may get the item again later.
  if (answer.status === 404) return undefined;
  const gone = known ? [gonePart(known.remains, poll.now)] : [];
  if (answer.status === 410) return { parts: gone, cursor: null };

  const item = jsonOf<Item>(answer);
  const parts = jsonParts(poll.name, [item]);
  const { signal, provenance } = (parts[0] && (await readDelivery(parts[0], poll)).signals[0]) ?? {};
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
