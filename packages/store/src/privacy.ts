import type * as tables from "@muster/schema/tables";

type TableName = (typeof tables)[keyof typeof tables]["_"]["name"];

const EVERYONE = "true";
const NOBODY = "false";
/** A row with no owner is the team's, and any other is its owner's alone. */
const OWNED = "owner is null or owner = $viewer";

/** One look-up for each row. Postgres would make a join of an `exists`, which is slow to plan and may read the whole table. */
function ofVisible(table: TableName, id: string): string {
  return `(select ${OWNED} from public.${table} parent where parent.id = ${id})`;
}

/** Which rows of each table a member may read. A rule sees the tables before it as that member does. */
const visible: Record<TableName, string> = {
  team: EVERYONE,
  members: EVERYONE,
  tokens: EVERYONE,
  sources: EVERYONE,
  receipts: EVERYONE,
  webhooks: EVERYONE,
  webhook_attempts: EVERYONE,
  mornings: EVERYONE,
  goals: EVERYONE,
  mutes: EVERYONE,
  runs: EVERYONE,
  stages: EVERYONE,
  reviews: EVERYONE,
  model_calls: EVERYONE,
  model_breakers: EVERYONE,
  // These hold ids and no words.
  links: EVERYONE,
  task_goals: EVERYONE,
  stale: EVERYONE,

  // As private as any task whose words it holds. It stands before `tasks`, so as to see them all.
  decisions: `(${OWNED}) and not exists (select from tasks where tasks.id = any(task_ids) and (${OWNED}) is not true)`,
  signals: OWNED,
  candidates: OWNED,
  tasks: OWNED,
  comments: OWNED,
  events: OWNED,
  rejects: OWNED,
  reports: OWNED,
  tallies: OWNED,
  // Anyone follows a merged id to its survivor: see `columns`.
  merges: EVERYONE,

  audits: ofVisible("tasks", "task_id"),
  scores: ofVisible("tasks", "task_id"),
  similars: ofVisible("tasks", "task_id"),
  task_terms: ofVisible("tasks", "task_terms.id"),
  signal_terms: ofVisible("signals", "signal_terms.id"),
  // As private as the task that it was asked on, whatever that was merged into. With that erased, its requester's.
  approvals: `task_id is null or requester = $viewer or ${ofVisible("tasks", "task_id")}
    or exists (select from merges where merges.id = task_id and parts is not null)`,
  deeds: `actor = $viewer or ${ofVisible("tasks", "coalesce((select survivor from merges where merges.id = task_id), task_id)")}`,

  plans: "member = $viewer",
  captures: "member = $viewer",
  idempotency_keys: "member = $viewer",
  deliveries: "added_by = $viewer",

  calendars: NOBODY,
  extractions: NOBODY,
  signal_keys: NOBODY,
  opinions: NOBODY,
  model_replies: NOBODY,
  model_slots: NOBODY,
};

/** For a table whose rows are not all of one piece. */
const columns: Partial<Record<TableName, string>> = {
  merges: "id, survivor, merged_into, case when nullif(parts ->> 'owner', $viewer) is null then parts end as parts",
};

const restricted = (Object.keys(visible) as TableName[]).filter(
  (table) => visible[table] !== EVERYONE || table in columns,
);

function names(text: string, table: string): boolean {
  return new RegExp(`\\b${table}\\b`).test(text);
}

/**
 * Makes a query see only what the viewer may. Each private table that it names is hidden behind a `with` query of the
 * same name, which Postgres folds into the plan, so no query has a check of its own to forget.
 */
export function restrict(text: string): string {
  const needed: TableName[] = [];
  for (const table of restricted.toReversed()) {
    if (names(text, table) || needed.some((later) => names(visible[later], table))) needed.unshift(table);
  }
  if (!needed.length) return text;
  // These reach the table itself, or would silently lock nothing.
  const bypass = new RegExp(
    `\\bfor (?:no key )?(?:update|share)\\b|\\b(?:update|delete from) "?(?:${needed.join("|")})\\b|\\bpublic\\b"?\\.|\\bon conflict\\b`,
    "i",
  );
  const [found] = bypass.exec(text) ?? [];
  if (found) throw new Error(`A member's query cannot return rows with "${found}". Make that a command of its own.`);
  const views = needed.map(
    (table) => `${table} as not materialized (select ${columns[table] ?? "*"} from ${table} where ${visible[table]})`,
  );
  return `with ${views.join(",\n")}\n${/^with\b/i.test(text) ? `select * from (${text}) restricted` : text}`;
}
