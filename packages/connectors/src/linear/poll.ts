import { MINUTE, MusterError } from "@muster/schema";
import { type HttpResponse, jsonOf, request, type Service, waitUntil } from "../http.ts";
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

interface Found {
  data?: { issues: { nodes: { updatedAt: string }[]; pageInfo: { hasNextPage: boolean; endCursor: string } } };
  errors?: { message: string }[];
}

/** Linear prices a query by the product of its page sizes, so they are small. */
const QUERY = `query Issues($filter: IssueFilter, $after: String) {
  issues(filter: $filter, after: $after, first: 25, orderBy: updatedAt, includeArchived: true) {
    pageInfo { hasNextPage endCursor }
    nodes {
      id identifier previousIdentifiers url title description priority dueDate createdAt updatedAt trashed
      state { name type } creator { name email } assignee { name email }
      labels(first: 20) { nodes { name } }
      inverseRelations(first: 10) { nodes { type issue { identifier } } }
      comments(first: 20, orderBy: updatedAt) {
        nodes { id url body createdAt updatedAt user { name email } botActor { name } }
      }
    }
  }
}`;

export function pollLinear(
  poll: Poll<{ url: string; teams?: string }, ScopedCursor>,
): AsyncIterable<Page<ScopedCursor>> {
  const { settings, secret, signal } = poll;
  const service = { url: settings.url, credentials: { authorization: secret }, signal, waitFor };
  const teams = namesIn(settings.teams?.toUpperCase());
  const readPage = (at: FeedCursor): Promise<FeedPage> => search(service, filterOf(teams, at), at.next);
  if (!teams.length) return readFeed(poll, readPage);
  return readScopedFeed({ ...poll, shapes }, readPage, (ids, since) => {
    const filter = { id: { in: ids }, team: { key: { nin: teams } }, updatedAt: { gte: since } };
    return allRecords((mark) => search(service, filter, mark));
  });
}

async function search(service: Service, filter: object, after: string | undefined): Promise<FeedPage> {
  const body = { query: QUERY, variables: { filter, after } };
  const answer = await request(service, "/graphql", { body, expect: [400] });
  const { data, errors } = jsonOf<Found>(answer);
  if (!data || errors?.length) {
    throw new MusterError("unavailable", `Linear says: ${errors?.[0]?.message}`, { status: answer.status });
  }
  const { nodes, pageInfo } = data.issues;
  return { records: nodes, newest: nodes[0]?.updatedAt, next: pageInfo.hasNextPage ? pageInfo.endCursor : null };
}

function filterOf(teams: string[], { since, first }: FeedCursor): object {
  const changed = { updatedAt: { gte: since } };
  const open = { state: { type: { nin: ["completed", "canceled", "duplicate"] } }, archivedAt: { null: true } };
  return {
    ...(teams.length && { team: { key: { in: teams } } }),
    ...(first ? { or: [changed, { and: [open] }] } : changed),
  };
}

/** Linear answers a limit with 400. It has two budgets, and the one that is spent has the later reset. */
function waitFor(answer: HttpResponse): number | undefined {
  if (answer.status === 200 || !/"ratelimited"/i.test(answer.bytes.toString())) return undefined;
  const resets = ["requests", "complexity"].map((budget) => Number(answer.headers.get(`x-ratelimit-${budget}-reset`)));
  return resets.some(Boolean) ? waitUntil(answer.headers, Math.max(...resets)) : MINUTE;
}
