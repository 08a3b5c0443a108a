import { type FeedCursor, type FeedPage, readFeed } from "../feed.ts";
import { ask, jsonOf, type Service } from "../http.ts";
import type { Page, Poll } from "../poller.ts";
import { githubService, nextLink, unlessUnchanged } from "./github-api.ts";

type Cursor = Record<string, FeedCursor>;

interface Item {
  updated_at: string;
  pull_request?: object;
}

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

export async function* pollGithubRepo(poll: Poll<{ url: string; repo: string }, Cursor>): AsyncGenerator<Page<Cursor>> {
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
  const answer = await ask(service, at.next ?? `/repos/${path}?${query}`, {
    headers: unlessUnchanged(at.next ? undefined : at.etag),
    expect: [304],
  });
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
