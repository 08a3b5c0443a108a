// Erases signals from input that has not become signals: deliveries that wait, and records that were set aside.
import { admit } from "@muster/agents/ingest/ingest";
import type { Reading } from "@muster/schema";
import type { DeliveryRow, RejectRow, SignalRow } from "@muster/schema/tables";
import { attempt, difference, partition, pick } from "es-toolkit";
import { deliveryOfReading, inChunks, readStored, unreadRecords } from "../runs/deliveries.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { loadSettings } from "../team.ts";

/** A signal, or with no `id` all from a source. */
export interface Which {
  source?: string;
  id?: string;
}

type Rejected = Pick<RejectRow, "file" | "raw"> & { source?: string | null };

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+|[{}[\]:,]/g;

/** The plain fields of a JSON record itself, and not of what it holds. It may be set aside because its JSON is broken. */
function ownFields(raw: Uint8Array): Map<string, string> {
  const fields = new Map<string, string>();
  const text = new TextDecoder().decode(raw).trimStart();
  if (!text.startsWith("{")) return fields;
  const plain = (token: string): string => String(attempt(() => JSON.parse(token))[1] ?? token);
  let [depth, name, previous] = [0, "", ""];
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (depth === 1 && previous === ":" && token !== ",") fields.set(plain(name), plain(token));
    [name, previous] = [previous, token];
  }
  return fields;
}

/** A record belongs to the source that it names. If it names none, to its neighbours' and to whatever delivered it. */
function isRejectOf({ source, id }: Which, reject: Rejected): boolean {
  const fields = ownFields(reject.raw);
  const sources = fields.has("source") ? [fields.get("source")] : [reject.source, reject.file];
  return (!source || sources.includes(source)) && (!id || id === fields.get("id") || id === fields.get("key"));
}

/** Returns how many it erased. */
export async function eraseRejects({ store }: Context, which: Which, isAdmin: boolean): Promise<number> {
  const ids: number[] = [];
  for (let after: number | undefined = 0; after !== undefined; ) {
    const some = await store.forget.rejectsAfter(after, isAdmin);
    ids.push(...some.filter((reject) => isRejectOf(which, reject)).map(({ id }) => id));
    after = some.at(-1)?.id;
  }
  return store.forget.deleteRejects(ids);
}

/** A signal that was erased before any run had read it. */
export type Unread = Pick<SignalRow, "source" | "source_id" | "owner" | "added_by">;

interface Erased {
  signals: Unread[];
  rejects: number;
}

/** What goes of a delivery, and what stays. Of another member's, only what the team would see can go. */
async function splitDelivery(
  { actor }: Context,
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
    return isNamed && (unreadOf(read).owner ?? actor) === actor;
  });
  const rejects = unreadRecords(reading, delivery)
    .filter((reject) => !((shared || added_by === actor) && isRejectOf(which, reject)))
    .map((reject) => pick(reject, ["file", "line", "cause", "raw", "hints", "source"]));
  const goneIds = gone.map(({ signal }) => signal.id);
  const listing = reading.listing && { ...reading.listing, ids: difference(reading.listing.ids, goneIds) };
  return {
    signals: gone.map(unreadOf),
    rejects: reading.rejects.length - rejects.length,
    // A warning may quote any record.
    rest: { ...reading, signals, rejects, listing: gone.length && !signals.length ? undefined : listing, warnings: [] },
  };
}

/** Takes the signals out of the input that waits for a run, or in a failed or cancelled one. The rest of it stays. */
export async function eraseFromDeliveries(context: Context, which: Which, isAdmin: boolean): Promise<Erased> {
  const { forget } = asSystem(context).store;
  const { zone } = await loadSettings(context);
  const waiting = await forget.deliverySizes(isAdmin);
  const erased: Erased = { signals: [], rejects: 0 };
  for (const some of Map.groupBy(inChunks(waiting), ({ chunk }) => chunk).values()) {
    for (const delivery of await forget.deliveries(some.map(({ id }) => id))) {
      const found = await splitDelivery(context, which, delivery, zone);
      const isOnlyAName = isEmpty(found.rest) && delivery.added_by === context.actor;
      if (!found.signals.length && !found.rejects && !isOnlyAName) continue;
      // Only now is it locked, so that other input need not wait. A run may have read it meanwhile.
      const locked = await forget.lockDelivery(delivery.id);
      if (!locked) continue;
      const isSame = Buffer.compare(locked.bytes, delivery.bytes) === 0;
      const { signals, rejects, rest } = isSame ? found : await splitDelivery(context, which, locked, zone);
      if (isEmpty(rest)) await forget.deleteDelivery(locked.id);
      else await forget.updateDeliveries([{ id: locked.id, ...deliveryOfReading(rest) }]);
      erased.signals.push(...signals);
      erased.rejects += rejects;
    }
  }
  return erased;
}

function isEmpty({ signals, rejects, members, listing }: Reading): boolean {
  return !listing && signals.length + rejects.length + members.length === 0;
}
