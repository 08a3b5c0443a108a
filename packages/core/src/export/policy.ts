import { getTableConfig, type PgColumn, type PgTable } from "drizzle-orm/pg-core";
import { visible } from "../privacy.ts";
import type { Context } from "../store/context.ts";
import type { Fragment, Sql } from "../store/database.ts";

/** A condition on the rows of a table that the context's actor may have. */
export type Rule = (context: Context, table: string) => Fragment;

/** How a table is exported. With nothing set, all of it is in a backup and none of it in any other export. */
interface Treatment<Column> {
  /** Its file's name, if not the table's. */
  file?: string;
  /** Any reader's export has the rows that pass all of these. */
  readers?: Rule[];
  backupOnly?: Column[];
  /** In no export, so they must have a default or take null. */
  secret?: Column[];
  /** Likewise, since they mean nothing in another store. */
  transient?: Column[];
  /** Fields that stand in for the column of their name, or that are added for people to read. */
  computed?: (sql: Sql) => Record<string, Fragment>;
  /** A store that nobody has used may have such rows, and a restore replaces them. */
  incidental?: boolean;
}

export interface Policy extends Treatment<string> {
  table: string;
  /** Nothing, for a table that is in no export. */
  file: string | undefined;
  /** Those that a backup has. */
  columns: PgColumn[];
  key: PgColumn[];
}

export function policy<Table extends PgTable>(
  table: Table,
  treatment: Treatment<keyof Table["$inferSelect"] & string> | "transient",
): Policy {
  const { name, columns, primaryKeys } = getTableConfig(table);
  if (treatment === "transient") return { table: name, file: undefined, columns: [], key: [] };
  const leftOut: string[] = [...(treatment.secret ?? []), ...(treatment.transient ?? [])];
  const key = (primaryKeys[0]?.columns ?? columns.filter(({ primary }) => primary)).map((column) => column.name);
  return {
    ...treatment,
    table: name,
    file: `${treatment.file ?? name}.jsonl`,
    columns: columns.filter((column) => !column.generated && !leftOut.includes(column.name)),
    key: key.flatMap((part) => columns.filter((column) => column.name === part)),
  };
}

/** The columns that number themselves, as `table.column`. */
export function serialsOf({ table, columns }: Policy): string[] {
  return columns.filter((column) => column.getSQLType().endsWith("serial")).map(({ name }) => `${table}.${name}`);
}

export function sequenceOf(sql: Sql, serial: string): Fragment {
  return sql`pg_get_serial_sequence(split_part(${serial}, '.', 1), split_part(${serial}, '.', 2))::regclass`;
}

export const everyone: Rule = ({ sql }) => sql`true`;

export const owned: Rule = visible;

/** Rows that name no task, or only tasks that the actor may see. A merged task counts as its survivor. */
export function ofVisibleTasks(...columns: string[]): Rule {
  return (context, table) => {
    const { sql } = context;
    const named = columns.map((column) => sql`${sql(table)}.${sql(column)}`);
    return sql`and`.join(
      named.map(
        (id) => sql`(${id} is null or exists (
          select from tasks named where ${visible(context, "named")}
            and named.id = coalesce((select survivor from merges merged where merged.id = ${id}), ${id})))`,
      ),
    );
  };
}
