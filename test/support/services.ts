import { HOUR } from "@muster/schema";
import { type Answered, type Asked, SECRET, startService } from "./sources.ts";

/** Small, so that a few items make several pages. */
const PAGE = 2;

function newestFirst<Item>(items: Item[], timeOf: (item: Item) => string) {
  return items.toSorted((a, b) => Date.parse(timeOf(b)) - Date.parse(timeOf(a)));
}

function pageAt<Item>(items: Item[], mark: string | null | undefined) {
  const from = Number(mark ?? 0);
  return { items: items.slice(from, from + PAGE), next: from + PAGE < items.length ? String(from + PAGE) : undefined };
}

export interface GithubItem {
  number: number;
  state: string;
  updated_at: string;
  base?: object;
  assignee?: object | null;
  requested_reviewers?: object[];
}

export async function startGithub(items: Map<number, GithubItem>, comments: { updated_at: string }[] = []) {
  const answer = ({ url, headers }: Asked): Answered => {
    if (headers.authorization !== `Bearer ${SECRET}`) return { status: 401 };
    const { body, link } = read(url);
    const etag = `"${Buffer.from(JSON.stringify(body ?? null)).toString("base64")}"`;
    if (!body) return { status: 404 };
    return headers["if-none-match"] === etag ? { status: 304 } : { body, headers: { etag, ...(link && { link }) } };
  };
  const read = (url: URL): { body?: unknown; link?: string } => {
    if (url.pathname === "/user") return { body: { login: "mina-k" } };
    const number = /\/(\d+)$/.exec(url.pathname)?.[1];
    if (number) return { body: items.get(Number(number)) };
    const page = pageAt(
      newestFirst(list(url), ({ updated_at }) => updated_at),
      url.searchParams.get("page"),
    );
    const next = new URL(url);
    next.searchParams.set("page", page.next ?? "");
    const body = url.pathname.startsWith("/search") ? { items: page.items } : page.items;
    return { body, link: page.next && `<${next}>; rel="next", <${url.origin}/>; rel="last"` };
  };
  const list = ({ origin, pathname, searchParams }: URL): { updated_at: string }[] => {
    const all = [...items.values()].filter(({ state }) => searchParams.get("state") === "all" || state === "open");
    const isRecent = ({ updated_at }: { updated_at: string }) => updated_at >= (searchParams.get("since") ?? "");
    const asIssues = all.map((item) => ({
      ...item,
      url: `${origin}/repos/shop/cart/issues/${item.number}`,
      ...(item.base && { base: undefined, requested_reviewers: undefined }),
      ...(item.base && { pull_request: { url: `${origin}/repos/shop/cart/pulls/${item.number}` } }),
    }));
    const lists: Record<string, { updated_at: string }[]> = {
      "/repos/shop/cart/issues": asIssues.filter(isRecent),
      "/repos/shop/cart/pulls": all.filter(({ base }) => base),
      "/repos/shop/cart/issues/comments": comments.filter(isRecent),
      "/issues": asIssues.filter(({ assignee }) => assignee),
      "/search/issues": asIssues.filter(({ number }) => items.get(number)?.requested_reviewers?.length),
    };
    return lists[pathname] ?? [];
  };
  return startService(answer);
}

export function githubLimit(): Answered {
  const reset = String(Math.round((Date.now() + HOUR) / 1000));
  return { status: 403, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset } };
}

/** Cloud takes an address with its token, and Data Center the token alone. */
export function startJira(issues: { fields: { updated: string } }[], email?: string) {
  const authorization = email ? `Basic ${btoa(`${email}:${SECRET}`)}` : `Bearer ${SECRET}`;
  return startService(({ url: { pathname, searchParams }, headers }) => {
    const isKnown = headers.authorization === authorization;
    if (pathname === "/rest/api/2/myself") return { status: isKnown ? 200 : 401, body: {} };
    if (pathname !== `/rest/api/2/search${email ? "/jql" : ""}`) return { status: 410 };
    const since = Number(/AND updated >= (\d+)/.exec(searchParams.get("jql") ?? "")?.[1] ?? 0);
    const found = issues.filter(({ fields }) => isKnown && Date.parse(fields.updated) >= since);
    const sorted = newestFirst(found, ({ fields }) => fields.updated);
    const page = pageAt(sorted, searchParams.get(email ? "nextPageToken" : "startAt"));
    return { body: { issues: page.items, ...(email ? { nextPageToken: page.next } : { total: found.length }) } };
  });
}

export function startLinear(issues: { updatedAt: string }[]) {
  return startService(({ headers, body }) => {
    const refusal = { errors: [{ message: `Unknown key ${headers.authorization}` }] };
    if (headers.authorization !== SECRET) return { status: 400, body: refusal };
    const { filter, after } = JSON.parse(body).variables;
    const found = issues.filter(({ updatedAt }) => updatedAt >= (filter.updatedAt?.gte ?? ""));
    const { items, next } = pageAt(
      newestFirst(found, ({ updatedAt }) => updatedAt),
      after,
    );
    return {
      body: { data: { issues: { nodes: items, pageInfo: { hasNextPage: !!next, endCursor: next ?? "end" } } } },
    };
  });
}

export interface SlackMessage {
  ts: string;
  user: string;
  text: string;
  thread_ts?: string;
}

/** One channel, #ops. */
export function startSlack(messages: SlackMessage[], names: Record<string, string>) {
  return startService(({ url: { pathname, searchParams }, headers }) => {
    if (headers.authorization !== `Bearer ${SECRET}`) return { body: { ok: false, error: "invalid_auth" } };
    const repliesTo = (ts: string | null) => messages.filter(({ thread_ts }) => thread_ts === ts);
    const paged = (all: object[]) => {
      const { items, next = "" } = pageAt(all, searchParams.get("cursor"));
      return { messages: items, response_metadata: { next_cursor: next } };
    };
    const top = messages
      .filter(({ thread_ts, ts }) => !thread_ts && Number(ts) > Number(searchParams.get("oldest")))
      .map((message) => ({ type: "message", ...message, latest_reply: repliesTo(message.ts).at(-1)?.ts }));
    const parent = searchParams.get("ts");
    const replies: Record<string, object> = {
      "/users.conversations": { channels: [{ id: "C01", name: "ops", is_private: false }] },
      "/users.info": { user: { name: names[searchParams.get("user") ?? ""] } },
      "/conversations.history": paged(top.toReversed()),
      "/conversations.replies": paged([...top.filter(({ ts }) => ts === parent), ...repliesTo(parent)]),
    };
    return { body: { ok: true, ...replies[pathname] } };
  });
}
