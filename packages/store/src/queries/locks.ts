import { type SQL, sql } from "drizzle-orm";
import type { Text } from "../params.ts";
import { command } from "../statement.ts";

/** A transaction that needs several takes them in this order, and then the rows of tasks, in order of id. */
export const LOCKS = {
  migration: 1,
  run: 40,
  files: 30,
  identity: 31,
  tokens: 13,
  approvals: 11,
  goals: 12,
  members: 2,
  /** One member's undo log, so that two undos take back two steps. */
  undo: 8,
  /** Which candidates are in which task: to fuse, merge, keep apart, unmerge, share or forget. */
  fusion: 3,
  /** To add or remove links, so that two cannot race to close a cycle. */
  links: 7,
  plan: 4,
  journal: 5,
  claim: 6,
  model: 21,
} as const;

type Name = keyof typeof LOCKS;

/** Takes a lock until the transaction ends. `subject` narrows it to one thing of that kind. */
export function locking(name: Name, subject: SQL = sql`''`, mode: "" | "_shared" = ""): SQL {
  return sql`select pg_advisory_xact_lock${sql.raw(mode)}(${LOCKS[name]}, hashtext(${subject}))`;
}

const whole = (name: Name) => command(() => locking(name));
const oneOf = (name: Name) => command((subject: Text) => locking(name, subject));

export const member = {
  run: oneOf("run"),
  files: whole("files"),
  identity: oneOf("identity"),
  tokens: whole("tokens"),
  approvals: oneOf("approvals"),
  goals: whole("goals"),
  members: whole("members"),
  undo: oneOf("undo"),
  fusion: whole("fusion"),
  links: whole("links"),
  fusionAndLinks: command(() => [locking("fusion"), locking("links")]),
  plan: oneOf("plan"),
};

export const system = {};
