import { after, type Instant, MusterError, toInstant } from "@muster/schema";
import { jsonParts, LOOK_BACK, OVERLAP, type Page } from "./poller.ts";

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
  { name, cursor, now }: { name: string; cursor: FeedCursor | undefined; now: Instant },
  readPage: (at: FeedCursor) => Promise<FeedPage>,
): AsyncGenerator<Page<FeedCursor>> {
  let at = cursor ?? { since: after(now, -LOOK_BACK), first: true };
  let page = await readPage(at).catch((error: unknown) => {
    if (!at.next || !isRefusedMark(error)) throw error;
    at = { since: at.since, first: at.first };
    return readPage(at);
  });
  for (;;) {
    at = advance(at, page);
    yield { parts: jsonParts(name, page.records), cursor: at };
    if (!at.next) return;
    page = await readPage(at);
  }
}

/** The mark of a pass that broke off may have expired since. */
function isRefusedMark(error: unknown): boolean {
  return error instanceof MusterError && [400, 404, 410, 422].includes(error.details.status as number);
}

function advance(at: FeedCursor, page: FeedPage): FeedCursor {
  if (page.next && page.next === at.next) throw new MusterError("unavailable", "The service repeats one page.");
  const head = { newest: page.newest, etag: page.etag ?? undefined };
  const { newest, etag } = at.next ? at : head;
  if (page.next) return { ...at, next: page.next, newest, etag };
  const since = Math.max(Date.parse(at.since), Date.parse(newest ?? at.since) - OVERLAP);
  return { since: toInstant(since), first: false, etag };
}
