import { type ModelCall, readInstant, taskKey } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { modelOperations } from "@muster/schema/operations/models";
import type { DecisionRow } from "@muster/schema/tables/models";
import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import { pageFrom, readNumberCursor } from "../paging.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { loadSettings } from "../team.ts";
import { modelStatus } from "./status.ts";

/** Wrapped, because awaiting a bare fragment would run it. */
async function filtersOf(call: Call, input: Parsed<"model_call_list">): Promise<{ matches: Fragment }> {
  const { sql } = call;
  const { run, agent, since, until, cursor } = input;
  const { zone } = await loadSettings(call);
  const conditions = [sql`id < ${readNumberCursor(cursor, Number.MAX_SAFE_INTEGER)}`];
  if (run) conditions.push(sql`run = ${run.toUpperCase()}`);
  if (agent) conditions.push(sql`agent = ${agent.toLowerCase()}`);
  if (since) conditions.push(sql`at >= ${readInstant(since, zone, "since")}`);
  if (until) conditions.push(sql`at < ${readInstant(until, zone, "until")}`);
  return { matches: sql` and `.join(conditions) };
}

export const modelHandlers: Handlers<typeof modelOperations> = {
  model_status: ({ runtime }) => modelStatus(runtime),

  async model_call_list(call, input) {
    const { matches } = await filtersOf(call, input);
    const rows = await call.sql<ModelCall[]>`
      select * from model_calls where ${matches} order by id desc limit ${input.limit + 1}`;
    return pageFrom(rows, input.limit, ({ id }) => id);
  },

  async decision_list(call, { task, ...input }) {
    const { sql } = call;
    const { matches } = await filtersOf(call, input);
    const ofTask = task
      ? sql`task_ids && (array(select id from merges where survivor = ${task}) || ${task}::int)`
      : sql`true`;
    const rows = await sql<DecisionRow[]>`
      select * from decisions
      where ${matches} and ${ofTask} and ${visible(call, "decisions")}
        and not exists (select from tasks where tasks.id = any(task_ids) and ${visible(call, "tasks")} is not true)
      order by id desc limit ${input.limit + 1}`;
    const items = rows.map(({ owner: _, signal_ids: __, task_ids, ...row }) => ({
      ...row,
      tasks: task_ids.map(taskKey),
    }));
    return pageFrom(items, input.limit, ({ id }) => id);
  },
};
