import { bigint, customType, index, integer, pgTable } from "drizzle-orm/pg-core";
import { signals } from "./signals.ts";
import { tasks } from "./tasks.ts";

const terms = customType<{ data: string }>({ dataType: () => "tsvector" });

/** Every search reads the index's list of pending entries through, so that is kept short (in kB). */
const PENDING = { gin_pending_list_limit: 1024 };

export const signalTerms = pgTable(
  "signal_terms",
  {
    id: bigint({ mode: "number" })
      .primaryKey()
      .references(() => signals.id, { onDelete: "cascade" }),
    terms: terms().notNull(),
  },
  (table) => [index("signals_by_term").using("gin", table.terms).with(PENDING)],
);

/** Only for the tasks that their signals' terms do not stand for: hidden ones, and those that members wrote on. Its key is deferred. */
export const taskTerms = pgTable(
  "task_terms",
  {
    id: integer()
      .primaryKey()
      .references(() => tasks.id, { onDelete: "cascade" }),
    terms: terms().notNull(),
  },
  (table) => [index("tasks_by_term").using("gin", table.terms).with(PENDING)],
);
