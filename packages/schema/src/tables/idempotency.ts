import { index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, key } from "./columns.ts";

export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    member: text().notNull(),
    key: key().notNull(),
    fingerprint: text().notNull(),
    /** JSON with no secrets. Null only inside the transaction of the first request. */
    answer: text(),
    at: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.member, table.key] }), index("idempotency_keys_by_age").on(table.at)],
);
