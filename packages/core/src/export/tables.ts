import { sortBy } from "es-toolkit";
import type { Sql } from "../legacy-sql.ts";
import { policies } from "./policies.ts";
import { isLeftOut, type Policy } from "./policy.ts";

interface Column {
  table: string;
  name: string;
  isText: boolean;
  /** Set if it numbers itself. */
  sequence: string | null;
  /** Its place in the primary key, if it has one. */
  inKey: number | null;
}

export interface Table extends Policy {
  file: string;
  /** Those that a backup has. */
  columns: Column[];
  key: Column[];
}

/** The tables that a backup has. Postgres describes them, since loading drizzle's definitions takes some 100 MB. */
export async function exportedTables(sql: Sql): Promise<Table[]> {
  const columns = await sql<Column[]>`
    select listed as table, attname as name, atttypid = 'text'::regtype as "isText",
      pg_get_serial_sequence(listed, attname) as sequence, array_position(conkey, attnum) as "inKey"
    from unnest(${policies.map(({ table }) => table)}::text[]) listed
      join pg_attribute on attrelid = listed::regclass
      left join pg_constraint on conrelid = attrelid and contype = 'p'
    where attnum > 0 and not attisdropped and attgenerated = '' order by attnum`;
  return policies.flatMap(({ file, ...policy }) => {
    const own = columns.filter(({ table }) => table === policy.table);
    const key = sortBy(own, ["inKey"]).filter(({ inKey }) => inKey);
    return file ? { ...policy, file, key, columns: own.filter(({ name }) => !isLeftOut(policy, name)) } : [];
  });
}

/** The columns that number themselves, each with the name that a manifest has for it. */
export function serialsOf(tables: Table[]): (Column & { sequence: string; fullName: string })[] {
  return tables
    .flatMap(({ columns }) => columns)
    .flatMap(({ sequence, ...column }) =>
      sequence ? { ...column, sequence, fullName: `${column.table}.${column.name}` } : [],
    );
}
