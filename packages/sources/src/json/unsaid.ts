import type { SignalField } from "@muster/schema";
import type { Fields } from "./fields.ts";

/** For each field of a signal, the keys of a record that it is read from. */
export type Origins = Partial<Record<SignalField, string[]>>;

/** The fields for which a record has no key at all, as when its asker chose others. A null says that one is empty. */
export function unsaidBy(record: Fields, origins: Origins): SignalField[] {
  return Object.entries(origins).flatMap(([field, keys]) =>
    keys.some((key) => record.has(key)) ? [] : (field as SignalField),
  );
}
