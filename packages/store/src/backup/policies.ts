import type * as tables from "@muster/schema/tables";
import { sortBy } from "es-toolkit";
import type postgres from "postgres";

export const NO_CREDENTIAL = "A backup holds no credentials. Add this source again, with --replace.";

/** How a table is exported. With nothing set, all of it is in a backup and none of it in any other export. */
interface Treatment<Column> {
  /** Its file's name, if not the table's. */
  file?: string;
  /** A member's export has the rows that they may see. With columns, only those that name no task which they may not. */
  readers?: true | Column[];
  backupOnly?: Column[];
  /** In no export, so they must have a default or take null. */
  secret?: Column[];
  /** Likewise, since they mean nothing in another store. */
  transient?: Column[];
  /** SQL for fields that stand in for the column of their name, or that are added for people to read. */
  computed?: Record<string, string>;
  /** Columns of older backups whose content other tables have too. */
  dropped?: string[];
  /** A store that nobody has used may have such rows, and a restore replaces them. */
  incidental?: boolean;
}

/** A `transient` table is in no export. */
type Treatments = {
  [Table in (typeof tables)[keyof typeof tables] as Table["_"]["name"]]:
    | Treatment<keyof Table["$inferSelect"] & string>
    | "transient";
};

interface Policy extends Treatment<string> {
  table: string;
}

/** Every table is listed here once, after the tables that it refers to. */
export const policies: Policy[] = Object.entries<Treatment<string> | "transient">({
  // The id names the store's queues and cookie, so a restored store keeps its own.
  team: { readers: true, transient: ["id"], backupOnly: ["restem_below"], incidental: true },
  members: { readers: true, incidental: true },
  tokens: "transient",
  sources: {
    secret: ["sealed_secret"],
    transient: ["lease", "leased_until"],
    // So that it does not look healthy once it is restored.
    computed: {
      status: "case when sealed_secret is null then status else 'failing' end",
      last_error: `case when sealed_secret is null then last_error else '${NO_CREDENTIAL}' end`,
    },
  },

  tasks: {
    readers: true,
    backupOnly: ["subjects", "details"],
    secret: ["claim_token"],
    computed: { key: "'MU-' || id" },
  },
  links: { file: "task_links", readers: ["task", "other"] },
  comments: { readers: ["task_id"] },
  merges: {
    readers: ["survivor"],
    backupOnly: ["parts"],
    computed: { parts: "parts::jsonb #- '{task,claim_token}' #- '{survivor,claim_token}'" },
  },
  audits: { readers: true },
  scores: { readers: true },
  goals: { readers: true },
  task_goals: { readers: ["task_id"] },
  approvals: { readers: true },
  signals: { readers: true, backupOnly: ["raw", "brought_by"], dropped: ["mentions"] },
  candidates: { readers: ["task_id"] },
  events: { readers: true, incidental: true },
  plans: { readers: true, incidental: true },

  similars: {},
  signal_keys: {},
  signal_terms: {},
  task_terms: {},
  calendars: {},
  captures: {},
  mutes: {},
  deeds: {},
  idempotency_keys: { incidental: true },

  runs: { incidental: true },
  stages: { incidental: true },
  tallies: { incidental: true },
  stale: { incidental: true },
  deliveries: {},
  extractions: {},
  rejects: {},
  reports: { readers: ["task_id"], backupOnly: ["inquiry"], secret: ["claim_token"] },

  receipts: {},
  webhooks: { secret: ["target"], transient: ["lease", "leased_until"] },
  webhook_attempts: {},
  mornings: { incidental: true },

  decisions: { incidental: true },
  model_calls: { incidental: true },
  opinions: {},
  reviews: { transient: ["retry_at", "lease", "lease_until"], incidental: true },
  model_replies: "transient",
  model_breakers: "transient",
  model_slots: "transient",
} satisfies Treatments).map(([table, treatment]) =>
  treatment === "transient"
    ? { table, file: undefined }
    : { ...treatment, table, file: `${treatment.file ?? table}.jsonl` },
);

export function isLeftOut({ secret = [], transient = [] }: Policy, column: string): boolean {
  return secret.includes(column) || transient.includes(column);
}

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

/** The tables that a backup has. Their columns are in the order in which they were added, so a new one moves no other. */
export async function exportedTables(sql: postgres.TransactionSql): Promise<Table[]> {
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
