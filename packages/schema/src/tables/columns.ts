import { customType } from "drizzle-orm/pg-core";
import type { Instant } from "../time.ts";

export const instant = customType<{ data: Instant }>({ dataType: () => "timestamptz" });
export const bytes = customType<{ data: Uint8Array }>({ dataType: () => "bytea" });
/** Text that is only ever compared for equality, which the C collation does fastest. */
export const key = customType<{ data: string }>({ dataType: () => 'text COLLATE "C"' });
