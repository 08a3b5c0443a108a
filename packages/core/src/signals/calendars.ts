import { hash } from "node:crypto";
import type { CalendarListing, Instant } from "@muster/schema";
import { difference, intersection, maxBy, union } from "es-toolkit";
import { lock } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

interface StoredCalendar {
  id: number;
  exported_at: Instant | null;
  events: string[];
}

/** The same as Postgres's `md5`. */
function digest(text: string): string {
  return hash("md5", text);
}

/**
 * Takes out of the plans the events that a calendar's last export had and this one lacks. They stay stored, and come
 * back with an export or a new version that has them.
 */
export async function saveListing({ sql }: Context, listing: CalendarListing, added_by: string | null): Promise<void> {
  const [name, listed, exported_at] = [digest(listing.name), listing.ids.map(digest), listing.exported_at ?? null];
  await lock(sql, "files");
  const namesakes = await sql<StoredCalendar[]>`
    select id, exported_at, events from calendars where name = ${name} and added_by is not distinct from ${added_by}`;
  // Two calendars may both be called "Calendar". Two exports of one have events in common.
  const inCommon = ({ events }: StoredCalendar): number => intersection(events, listed).length;
  const last = maxBy(
    namesakes.filter((stored) => listing.unique || inCommon(stored) > 0),
    inCommon,
  );
  // An export that is older than the last says nothing of what has been removed since.
  const isOlder = Boolean(last?.exported_at && exported_at && exported_at < last.exported_at);
  const isWhole = !isOlder && !listing.from && !listing.to;
  const events = isWhole ? listed : union(last?.events ?? [], listed);
  const [{ id }] = await (last
    ? sql<[{ id: number }]>`
        update calendars set events = ${events}, exported_at = greatest(exported_at, ${exported_at}) where id = ${last.id} returning id`
    : sql<[{ id: number }]>`insert into calendars ${sql({ added_by, name, exported_at, events })} returning id`);
  if (isOlder) return;
  const isTheirs = sql`kind = 'event' and source = 'calendar' and (owner is null or owner = ${added_by})`;
  await sql`update signals set unlisted = false where ${isTheirs} and unlisted and md5(source_id) = any(${listed})`;
  const missing = difference(last?.events ?? [], listed);
  if (!missing.length) return;
  await sql`
    update signals set unlisted = true where ${isTheirs} and md5(source_id) = any(${missing})
      and fields ->> 'start' >= ${listing.from ?? ""} and fields ->> 'start' < ${listing.to ?? "9999"}
      and not exists (
        select from calendars where id <> ${id} and md5(source_id) = any(events) and (owner is null or added_by = owner))`;
}
