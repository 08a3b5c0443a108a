import type * as tables from "@muster/schema/tables";
import type { Fragment, Sql } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { survivorOf } from "../tasks/find.ts";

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

/** A treatment for each table, by its name. A `transient` one is in no export. */
type Treatments = {
  [Table in (typeof tables)[keyof typeof tables] as Table["_"]["name"]]:
    | Treatment<keyof Table["$inferSelect"] & string>
    | "transient";
};

export interface Policy extends Treatment<string> {
  table: string;
  /** Nothing, for a table that is in no export. */
  file: string | undefined;
}

export function policiesOf(treatments: Treatments): Policy[] {
  return Object.entries<Treatment<string> | "transient">(treatments).map(([table, treatment]) =>
    treatment === "transient"
      ? { table, file: undefined }
      : { ...treatment, table, file: `${treatment.file ?? table}.jsonl` },
  );
}

export function isLeftOut({ secret = [], transient = [] }: Treatment<string>, column: string): boolean {
  return secret.includes(column) || transient.includes(column);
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
          select from tasks named where ${visible(context, "named")} and named.id = ${survivorOf(sql, id)}))`,
      ),
    );
  };
}
