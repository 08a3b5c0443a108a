import {
  after,
  DAY,
  type Delivery,
  type Instant,
  isClosed,
  MINUTE,
  MusterError,
  type Signal,
  toInstant,
} from "@muster/schema";
import type { SourceSetting, SourceType } from "@muster/schema/source-types";
import { deliveryOfSignal, readWithShapes, type Shape } from "@muster/sources";
import { chunk, difference, union } from "es-toolkit";

/** How far back a first poll reads talk and finished work. Older requests would make no task. */
export const LOOK_BACK = 14 * DAY;
/** Each poll reads a little of the last one's span again, since a service's search lags behind its writes. */
export const OVERLAP = 5 * MINUTE;

export interface CheckedSetting extends SourceSetting {
  /** What it must look like. An `address` is a URL to which a credential may safely go. */
  shape?: RegExp | "address";
}

export interface Poller extends SourceType {
  every: number;
  settings?: Record<string, CheckedSetting>;
  secretIsAddress?: boolean;
  /** Loaded only to poll. It gets back the settings of its type, and a cursor of its own making. */
  load(): Promise<(poll: Poll<never, never>) => AsyncIterable<Page<unknown>>>;
}

/** By the names of their source types. */
export type Pollers = Record<string, Poller>;

export function apiAt(url: string): CheckedSetting {
  return { about: "the address of the API", default: url, shape: "address" };
}

/** What a poller is given. It never sees the store. */
export interface Poll<Settings, Cursor> {
  name: string;
  settings: Settings;
  secret: string;
  /** That of the last page that was stored. */
  cursor: Cursor | undefined;
  now: Instant;
  zone: string;
  signal: AbortSignal;
}

/** A delivery, and about how many records it holds. */
export type Part = Delivery & { records: number };

/** Its parts and its cursor are committed together. */
export interface Page<Cursor> {
  parts: Part[];
  cursor: Cursor;
  /** Old material, which like all of a first poll gives way to other work and notifies nobody. */
  imported?: boolean;
  /** What the service calls the member whose work this is. */
  alias?: string;
}

export function jsonParts(name: string, records: unknown[], hints: Record<string, string> = {}): Part[] {
  if (!records.length) return [];
  const bytes = Buffer.from(JSON.stringify(records));
  return [{ name, bytes, hints: { format: "json", ...hints }, records: records.length }];
}

export function signalPart(signal: Signal): Part {
  return { ...deliveryOfSignal(signal), records: 1 };
}

/** What a cursor keeps of a thing, in order to close it once it can no longer be fetched. */
export type Stub = Pick<Signal, "source" | "id" | "kind" | "title" | "url" | "private" | "personal">;

export function removalPart(remains: Stub, at: Instant): Part {
  return signalPart({ ...remains, body: "It is no longer at its source.", at, state: "dismissed" });
}

/** The names in a setting such as `SHOP, OPS`. */
export function namesIn(list = ""): string[] {
  return list.split(/[\s,]+/).filter(Boolean);
}

export interface FeedCursor {
  /** The pass under way reads what changed from this time on. */
  since: Instant;
  /** No pass has come to its end yet, so this one also reads what is open, however old. */
  first: boolean;
  /** The service's own mark for the next page. */
  next?: string;
  /** The latest change on this pass's first page. */
  newest?: string;
  etag?: string;
}

export interface FeedPage {
  records: unknown[];
  /** When the first of them changed, as the service writes it. */
  newest?: string;
  next?: string | null;
  etag?: string | null;
}

/**
 * Reads a list that is sorted by change, newest first. In that order, an item that changes meanwhile pushes others
 * onto later pages and never onto one that is already read; the item itself is newer than the next pass's `since`.
 */
export async function* readFeed(
  { name, cursor, now, hints }: Pick<Poll<unknown, FeedCursor>, "name" | "cursor" | "now"> & Pick<Delivery, "hints">,
  readPage: (at: FeedCursor) => Promise<FeedPage>,
): AsyncGenerator<Page<FeedCursor>> {
  // A cursor in the future has missed whatever changed since it was set.
  let at = cursor && cursor.since <= now ? cursor : { since: after(now, -LOOK_BACK), first: true };
  let page = await readPage(at).catch((error: unknown) => {
    if (!at.next || !isRefusedMark(error)) throw error;
    at = { since: at.since, first: at.first };
    return readPage(at);
  });
  for (;;) {
    at = advance(at, page, now);
    yield { parts: jsonParts(name, page.records, hints), cursor: at };
    if (!at.next) return;
    page = await readPage(at);
  }
}

/** Reads a short list to its end. */
export async function allRecords(readPage: (mark?: string) => Promise<FeedPage>): Promise<unknown[]> {
  const records: unknown[] = [];
  let mark: string | undefined;
  do {
    const page = await readPage(mark);
    refuseRepeat(page, mark);
    records.push(...page.records);
    mark = page.next ?? undefined;
  } while (mark);
  return records;
}

function refuseRepeat({ next }: FeedPage, mark: string | undefined): void {
  if (next && next === mark) throw new MusterError("unavailable", "The service repeats one page.");
}

/** The mark of a pass that broke off may have expired since. */
function isRefusedMark(error: unknown): boolean {
  return error instanceof MusterError && [400, 404, 410, 422].includes(error.details.status as number);
}

function advance(at: FeedCursor, page: FeedPage, now: Instant): FeedCursor {
  refuseRepeat(page, at.next);
  // One item that is dated in the future must not move the cursor past all the others.
  const believed = page.newest && Date.parse(page.newest) > Date.parse(now) ? now : page.newest;
  const { newest, etag } = at.next ? at : { newest: believed, etag: page.etag ?? undefined };
  if (page.next) return { ...at, next: page.next, newest, etag };
  const since = Math.max(Date.parse(at.since), Date.parse(newest ?? at.since) - OVERLAP);
  return { since: toInstant(since), first: false, etag };
}

const ASKED_AT_ONCE = 100;

export interface ScopedCursor extends FeedCursor {
  /** The service's ids of the open issues that have been read. */
  open?: string[];
}

/** Which of these issues lie outside the poller's projects, and have changed since that time. */
type FindMoved = (ids: string[], since: string) => Promise<unknown[]>;

/** Reads the feed of some projects. An open issue that moves to another leaves that feed, so it is followed by its id. */
export async function* readScopedFeed(
  poll: Parameters<typeof readFeed>[0] & Pick<Poll<unknown, ScopedCursor>, "cursor" | "zone"> & { shapes: Shape[] },
  readPage: Parameters<typeof readFeed>[1],
  findMoved: FindMoved,
): AsyncGenerator<Page<ScopedCursor>> {
  const { cursor, name, hints } = poll;
  let open = cursor?.open ?? [];
  // Before the feed, which moves the cursor's time on.
  for (const ids of chunk(open, ASKED_AT_ONCE)) {
    const parts = jsonParts(name, await findMoved(ids, (cursor as ScopedCursor).since), hints);
    if (!parts.length) continue;
    open = await stillOpen(open, parts, poll);
    yield { parts, cursor: { ...(cursor as ScopedCursor), open } };
  }
  // A cursor that lists none has yet to read what is open.
  const from = cursor && !cursor.open ? { since: cursor.since, first: true } : cursor;
  for await (const page of readFeed({ ...poll, cursor: from }, readPage)) {
    open = await stillOpen(open, page.parts, poll);
    yield { ...page, cursor: { ...page.cursor, open } };
  }
}

async function stillOpen(
  open: string[],
  parts: Part[],
  { zone, shapes }: { zone: string; shapes: Shape[] },
): Promise<string[]> {
  const readings = await Promise.all(parts.map((part) => readWithShapes(part, zone, shapes)));
  const read = readings.flatMap(({ signals }) => signals);
  const idsOf = (closed: boolean): string[] =>
    read.flatMap(({ signal, provenance }) =>
      provenance?.stable && isClosed(signal.state) === closed ? provenance.stable.id.replace(/^issue:/, "") : [],
    );
  return difference(union(open, idsOf(false)), idsOf(true));
}
