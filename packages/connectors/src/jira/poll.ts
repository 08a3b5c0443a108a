import { MusterError } from "@muster/schema";
import { chunk } from "es-toolkit";
import { basicAuthorization, jsonOf, request, type Service } from "../http.ts";
import {
  allRecords,
  type FeedCursor,
  type FeedPage,
  namesIn,
  type Page,
  type Poll,
  readFeed,
  readScopedFeed,
  type ScopedCursor,
} from "../poller.ts";
import { shapes } from "./read.ts";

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
  ...["issuelinks", "comment", "security"],
].join();

export async function* pollJira(poll: Poll<Settings, ScopedCursor>): AsyncGenerator<Page<ScopedCursor>> {
  const { settings, secret, signal } = poll;
  const authorization = settings.email ? basicAuthorization(settings.email, secret) : `Bearer ${secret}`;
  const service = { url: settings.url, credentials: { authorization }, signal };
  // A search with a bad token runs as nobody, and would find nothing without complaint.
  const { displayName, self } = jsonOf<{ displayName?: string; self?: string }>(
    await request(service, "/rest/api/2/myself"),
  );
  const alias = settings.projects ? undefined : displayName;
  const hints = await siteBehindGateway(service, self);
  const readPage = (at: FeedCursor): Promise<FeedPage> => search(service, settings, jqlOf(settings, at), at.next);
  const pages = settings.projects
    ? readScopedFeed({ ...poll, hints, shapes }, readPage, (ids, since) => findMoved(service, settings, ids, since))
    : readFeed({ ...poll, hints }, readPage);
  for await (const page of pages) yield { ...page, alias };
}

/** Jira may refuse a whole search for one id that it no longer has, so a refused one is asked in halves. */
async function findMoved(service: Service, settings: Settings, ids: string[], since: string): Promise<unknown[]> {
  const jql = `id in (${ids.map(Number).join(", ")}) AND project not in (${projectsOf(settings)}) AND updated >= ${Date.parse(since)}`;
  try {
    return await allRecords((mark) => search(service, settings, jql, mark));
  } catch (error) {
    if (!(error instanceof MusterError) || error.details.status !== 400) throw error;
    const found: unknown[] = [];
    const halves = ids.length > 1 ? chunk(ids, Math.ceil(ids.length / 2)) : [];
    for (const half of halves) found.push(...(await findMoved(service, settings, half, since)));
    return found;
  }
}

function projectsOf({ projects }: Settings): string {
  return `"${namesIn(projects).join('", "')}"`;
}

/** Through the gateway, as a token with scopes must go, every record's `self` names the gateway and not its site. */
async function siteBehindGateway(service: Service, self = ""): Promise<{ site: string } | undefined> {
  if (URL.parse(self)?.host !== "api.atlassian.com") return undefined;
  const answer = await request(service, "/rest/api/2/serverInfo", { expect: [401, 403, 404] });
  const site = answer.status === 200 && jsonOf<{ baseUrl?: string }>(answer).baseUrl;
  return site ? { site: site.replace(/\/$/, "") } : undefined;
}

/** No condition may be one that an issue leaves by closing. A time in milliseconds needs no zone. */
function jqlOf(settings: Settings, { since, first }: FeedCursor): string {
  const scope = settings.projects ? `project in (${projectsOf(settings)})` : "assignee was currentUser()";
  const changed = `updated >= ${Date.parse(since)}`;
  return `${scope} AND ${first ? `(statusCategory != Done OR ${changed})` : changed} ORDER BY updated DESC`;
}

/** Version 2 gives text in the markup that webhooks use, so both read alike. */
async function search(service: Service, settings: Settings, jql: string, mark?: string): Promise<FeedPage> {
  const isCloud = Boolean(settings.email);
  const query = new URLSearchParams({ jql, fields: FIELDS, maxResults: "100" });
  if (mark) query.set(isCloud ? "nextPageToken" : "startAt", mark);
  const answer = await request(service, `/rest/api/2/search${isCloud ? "/jql" : ""}?${query}`);
  const { issues, nextPageToken, total = 0 } = jsonOf<Found>(answer);
  const page = { records: issues, newest: issues[0]?.fields.updated };
  if (isCloud) return { ...page, next: nextPageToken };
  const read = Number(mark ?? 0) + issues.length;
  return { ...page, next: issues.length && read < total ? String(read) : undefined };
}
