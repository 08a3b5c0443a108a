import { isClosed } from "@muster/schema";
import { readDelivery } from "@muster/sources";
import { chunk, difference, union } from "es-toolkit";
import type { Part } from "../runs/deliveries.ts";
import { type FeedCursor, readFeed } from "./feed.ts";
import { jsonParts, type Page, type Poll } from "./poller.ts";

const ASKED_AT_ONCE = 100;

export interface ScopedCursor extends FeedCursor {
  /** The service's ids of the open issues that have been read. */
  open?: string[];
}

/** Which of these issues lie outside the poller's projects, and have changed since that time. */
type FindStrays = (ids: string[], since: string) => Promise<unknown[]>;

/** Reads the feed of some projects. An open issue that moves to another leaves that feed, so it is followed by its id. */
export async function* readScopedFeed(
  poll: Parameters<typeof readFeed>[0] & Pick<Poll<unknown, ScopedCursor>, "cursor" | "zone">,
  readPage: Parameters<typeof readFeed>[1],
  findStrays: FindStrays,
): AsyncGenerator<Page<ScopedCursor>> {
  const { cursor, name, hints, zone } = poll;
  let open = cursor?.open ?? [];
  // Before the feed, which moves the cursor's time on.
  for (const ids of chunk(open, ASKED_AT_ONCE)) {
    const parts = jsonParts(name, await findStrays(ids, (cursor as ScopedCursor).since), hints);
    if (!parts.length) continue;
    open = await stillOpen(open, parts, zone);
    yield { parts, cursor: { ...(cursor as ScopedCursor), open } };
  }
  // A cursor that lists none has yet to read what is open.
  const from = cursor && !cursor.open ? { since: cursor.since, first: true } : cursor;
  for await (const page of readFeed({ ...poll, cursor: from }, readPage)) {
    open = await stillOpen(open, page.parts, zone);
    yield { ...page, cursor: { ...page.cursor, open } };
  }
}

async function stillOpen(open: string[], parts: Part[], zone: string): Promise<string[]> {
  const readings = await Promise.all(parts.map((part) => readDelivery(part, { zone })));
  const read = readings.flatMap(({ signals }) => signals);
  const idsOf = (closed: boolean): string[] =>
    read.flatMap(({ signal, provenance }) =>
      provenance?.stable && isClosed(signal.state) === closed ? provenance.stable.id.replace(/^issue:/, "") : [],
    );
  return difference(union(open, idsOf(false)), idsOf(true));
}
