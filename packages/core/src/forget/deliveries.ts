import { admit } from "@muster/agents/ingest/ingest";
import type { Reading } from "@muster/schema";
import type { DeliveryRow } from "@muster/schema/tables/runs";
import { difference, partition, pick } from "es-toolkit";
import { json } from "../legacy-sql.ts";
import { deliveryOfReading, inChunks, readStored, unreadRecords } from "../runs/deliveries.ts";
import type { Call } from "../runtime/call.ts";
import { loadSettings } from "../team.ts";
import { isRejectOf, type Which } from "./rejects.ts";

/** A signal that was erased before any run had read it. */
export interface Unread {
  source: string;
  source_id: string;
  owner: string | null;
  added_by: string | null;
}

interface Erased {
  signals: Unread[];
  rejects: number;
}

/** What goes of a delivery, and what stays. Of another member's, only what the team would see can go. */
async function sift(
  call: Call,
  which: Which,
  delivery: DeliveryRow,
  zone: string,
): Promise<Erased & { rest: Reading }> {
  const reading = await readStored(delivery, zone);
  const { added_by, shared } = delivery;
  const unreadOf = (read: Reading["signals"][number]): Unread => {
    const { signal, owner } = admit(read, delivery);
    return { source: signal.source, source_id: signal.id, owner, added_by };
  };
  const [gone, signals] = partition(reading.signals, (read) => {
    const { source, id } = read.signal;
    const isNamed = source === (which.source ?? source) && id === (which.id ?? id);
    return isNamed && (unreadOf(read).owner ?? call.actor) === call.actor;
  });
  const rejects = unreadRecords(reading, delivery)
    .filter((reject) => !((shared || added_by === call.actor) && isRejectOf(which, reject)))
    .map((reject) => pick(reject, ["file", "line", "cause", "raw", "hints", "source"]));
  const listing = reading.listing && {
    ...reading.listing,
    ids: difference(
      reading.listing.ids,
      gone.map(({ signal }) => signal.id),
    ),
  };
  return {
    signals: gone.map(unreadOf),
    rejects: reading.rejects.length - rejects.length,
    // A warning may quote any record.
    rest: { ...reading, signals, rejects, listing: gone.length && !signals.length ? undefined : listing, warnings: [] },
  };
}

/** Takes the signals out of the input that waits for a run, or in a failed or cancelled one. The rest of it stays. */
export async function eraseFromDeliveries(call: Call, which: Which): Promise<Erased> {
  const { sql } = call;
  const { zone } = await loadSettings(call);
  const waiting = await sql<{ id: number; records: number; size: number }[]>`
    select id, 1 as records, octet_length(bytes) as size from deliveries
    where ${call.caller.scope === "admin"} or added_by = ${call.actor} order by id`;
  const erased: Erased = { signals: [], rejects: 0 };
  for (const some of Map.groupBy(inChunks(waiting), ({ chunk }) => chunk).values()) {
    for (const delivery of await sql<
      DeliveryRow[]
    >`select * from deliveries where id = any(${some.map(({ id }) => id)}::bigint[])`) {
      const found = await sift(call, which, delivery, zone);
      const isOnlyAName = isEmpty(found.rest) && delivery.added_by === call.actor;
      if (!found.signals.length && !found.rejects && !isOnlyAName) continue;
      // Only now is it locked, so that other input need not wait. A run may have read it meanwhile.
      const [locked] = await sql<DeliveryRow[]>`select * from deliveries where id = ${delivery.id} for update`;
      if (!locked) continue;
      const isSame = Buffer.compare(locked.bytes, delivery.bytes) === 0;
      const { signals, rejects, rest } = isSame ? found : await sift(call, which, locked, zone);
      await keepOnly(call, locked.id, rest);
      erased.signals.push(...signals);
      erased.rejects += rejects;
    }
  }
  return erased;
}

function isEmpty({ signals, rejects, members, listing }: Reading): boolean {
  return !listing && signals.length + rejects.length + members.length === 0;
}

async function keepOnly({ sql }: Call, id: number, rest: Reading): Promise<void> {
  const { bytes, hints } = deliveryOfReading(rest);
  if (isEmpty(rest)) await sql`delete from deliveries where id = ${id}`;
  else await sql`update deliveries set bytes = ${bytes}, hints = ${json(sql, hints)} where id = ${id}`;
}
