// What a filter asks of a row of `tasks`, once its names and times are known.
import { type Instant, type LocalDate, tiers } from "@muster/schema";
import { type SQL, sql } from "drizzle-orm";
import type { Bind } from "./statement.ts";
import { openPrerequisites } from "./task-sql.ts";

const FLAGS = {
  open: sql`tier < ${tiers.closed} and closed_at is null`,
  blocked: sql`waiting_on is not null or cardinality(${openPrerequisites}) > 0`,
  blocking: sql`exists (
    select from links join tasks waiting on waiting.id = task
    where other = tasks.id and links.kind = 'depends' and waiting.closed_at is null)`,
  live: sql`tier = ${tiers.live}`,
  hidden: sql`hidden`,
  needs_info: sql`exists (select from audits where task_id = tasks.id and audit ->> 'verdict' = 'needs_info')`,
  private: sql`owner is not null`,
  assigned: sql`assignee is not null`,
  labelled: sql`cardinality(labels) > 0`,
  dated: sql`due is not null`,
  subtask: sql`parent is not null`,
};
export type Flag = keyof typeof FLAGS;

/** Either end may be open. A whole day's deadline is compared by `days`, the first and the last. */
interface Between {
  from?: Instant;
  to?: Instant;
  days: { first?: LocalDate; last?: LocalDate };
}

export type Condition =
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition }
  | { flag: Flag }
  | { field: "status" | "urgency" | "type" | "kind"; among: string[] }
  | { field: "id" | "parent"; ids: number[] }
  /** In lower case. */
  | { field: "label" | "source"; name: string }
  | { field: "assignee" | "author"; names: string[] }
  | ({ field: "due" | "created" | "closed" } & Between)
  /** With a `tsquery`, unless the index has none of its words. */
  | { field: "text"; text: string; query?: string };

/** A source names a person in full, by an address, or both, and people go by their first names. */
function isCalled(person: SQL, names: SQL): SQL {
  const name = sql`lower(${person})`;
  return sql`array[${name}, substring(${name} from '^[^ ._@]+'), substring(${name} from '<(.+)>'),
    substring(${name} from '^(.+) <')] && ${names}::text[]`;
}

function inRange(value: SQL, bounds: [operator: string, bound: string | undefined][], type: string, bind: Bind): SQL {
  const given = bounds.filter(([, bound]) => bound !== undefined);
  const tests = given.map(
    ([operator, bound]) => sql`${value} ${sql.raw(operator)} ${bind(bound)}::text::${sql.raw(type)}`,
  );
  return sql.join([sql`${value} is not null`, ...tests], sql` and `);
}

function ofTime({ field, from, to, days }: Extract<Condition, Between>, bind: Bind): SQL {
  const within = (time: SQL, type: string): SQL =>
    inRange(
      time,
      [
        [">=", from],
        ["<", to],
      ],
      type,
      bind,
    );
  if (field !== "due") return within(field === "created" ? sql`opened_at` : sql`closed_at`, "timestamptz");
  const byDay = inRange(
    sql`due`,
    [
      [">=", days.first],
      ["<=", days.last],
    ],
    "text",
    bind,
  );
  return sql`due is not null and case when length(due) = 10 then ${byDay} else ${within(sql`due`, "text")} end`;
}

function ofText({ text, query }: Extract<Condition, { field: "text" }>, bind: Bind): SQL {
  if (!query) return sql`strpos(lower(title), lower(${bind(text)}::text)) > 0`;
  const matches = sql`terms @@ ${bind(query)}::tsquery`;
  // A meeting or mail that holds several tasks stands for none of them.
  return sql`id in (select id from task_terms where ${matches} union all
    select task_id from candidates where signal_id in (select id from signal_terms where ${matches})
      and (not hidden or data -> 'marks' -> 'sole' is not null))`;
}

function ofField(condition: Extract<Condition, { field: string }>, bind: Bind): SQL {
  const ofCandidate = (test: SQL): SQL => sql`exists (select from candidates where task_id = tasks.id and ${test})`;
  switch (condition.field) {
    case "id":
    case "parent":
      return sql`tasks.${sql.raw(condition.field)} = any(${bind(condition.ids)}::int[])`;
    case "label":
      return sql`${bind(condition.name)}::text = any(array(select lower(unnest(labels))))`;
    case "source":
      return ofCandidate(sql`${bind(condition.name)}::text in (lower(data ->> 'source'), data ->> 'kind')`);
    case "assignee":
      return isCalled(sql`assignee`, bind(condition.names));
    case "author":
      return ofCandidate(sql`data ->> 'role' <> 'remark' and data ->> 'supports' is null
        and ${isCalled(sql`data ->> 'author'`, bind(condition.names))}`);
    case "text":
      return ofText(condition, bind);
    default:
      if ("days" in condition) return ofTime(condition, bind);
      return sql`tasks.${sql.raw(condition.field)} = any(${bind(condition.among)}::text[])`;
  }
}

export function holds(condition: Condition, bind: Bind): SQL {
  const joined = (parts: Condition[], word: string, ifNone: string): SQL =>
    parts.length
      ? sql.join(
          parts.map((part) => holds(part, bind)),
          sql.raw(` ${word} `),
        )
      : sql.raw(ifNone);
  if ("all" in condition) return sql`(${joined(condition.all, "and", "true")})`;
  if ("any" in condition) return sql`(${joined(condition.any, "or", "false")})`;
  if ("not" in condition) return sql`(${holds(condition.not, bind)} is not true)`;
  return sql`(${"flag" in condition ? FLAGS[condition.flag] : ofField(condition, bind)})`;
}
