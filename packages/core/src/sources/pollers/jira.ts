import { basicAuthorization } from "../../http-headers.ts";
import { type FeedCursor, type FeedPage, readFeed } from "../feed.ts";
import { ask, jsonOf, type Service } from "../http.ts";
import { namesIn, type Page, type Poll } from "../poller.ts";

interface Settings {
  url: string;
  email?: string;
  projects?: string;
}

interface Found {
  issues: { fields: { updated: string } }[];
  nextPageToken?: string | null;
  total?: number;
}

const FIELDS = [
  ...["summary", "description", "environment", "status", "resolution", "priority", "issuetype", "labels", "components"],
  ...["created", "updated", "duedate", "reporter", "creator", "assignee", "timeestimate", "timeoriginalestimate"],
  ...["issuelinks", "comment"],
].join();

export async function* pollJira(poll: Poll<Settings, FeedCursor>): AsyncGenerator<Page<FeedCursor>> {
  const { settings, secret, signal } = poll;
  const authorization = settings.email ? basicAuthorization(settings.email, secret) : `Bearer ${secret}`;
  const service = { url: settings.url, credentials: { authorization }, signal };
  // A search with a bad token runs as nobody, and would find nothing without complaint.
  const { displayName, self } = jsonOf<{ displayName?: string; self?: string }>(
    await ask(service, "/rest/api/2/myself"),
  );
  const alias = settings.projects ? undefined : displayName;
  const hints = await siteBehindGateway(service, self);
  for await (const page of readFeed({ ...poll, hints }, (at) => search(service, settings, at)))
    yield { ...page, alias };
}

/** Through the gateway, as a token with scopes must go, every record's `self` names the gateway and not its site. */
async function siteBehindGateway(service: Service, self = ""): Promise<{ site: string } | undefined> {
  if (URL.parse(self)?.host !== "api.atlassian.com") return undefined;
  const answer = await ask(service, "/rest/api/2/serverInfo", { expect: [401, 403, 404] });
  const site = answer.status === 200 && jsonOf<{ baseUrl?: string }>(answer).baseUrl;
  return site ? { site: site.replace(/\/$/, "") } : undefined;
}

/** No condition may be one that an issue leaves by closing. A time in milliseconds needs no zone. */
function jqlOf({ projects }: Settings, { since, first }: FeedCursor): string {
  const keys = namesIn(projects).map((key) => `"${key}"`);
  const scope = keys.length ? `project in (${keys.join(", ")})` : "assignee was currentUser()";
  const changed = `updated >= ${Date.parse(since)}`;
  return `${scope} AND ${first ? `(statusCategory != Done OR ${changed})` : changed} ORDER BY updated DESC`;
}

/** Version 2 gives text in the markup that webhooks use, so both read alike. */
async function search(service: Service, settings: Settings, at: FeedCursor): Promise<FeedPage> {
  const isCloud = Boolean(settings.email);
  const query = new URLSearchParams({ jql: jqlOf(settings, at), fields: FIELDS, maxResults: "100" });
  if (at.next) query.set(isCloud ? "nextPageToken" : "startAt", at.next);
  const answer = await ask(service, `/rest/api/2/search${isCloud ? "/jql" : ""}?${query}`);
  const { issues, nextPageToken, total = 0 } = jsonOf<Found>(answer);
  const page = { records: issues, newest: issues[0]?.fields.updated };
  if (isCloud) return { ...page, next: nextPageToken };
  const read = Number(at.next ?? 0) + issues.length;
  return { ...page, next: issues.length && read < total ? String(read) : undefined };
}
