import type { StoreReader } from "@muster/agents/copilot/reader";
import { addDays, localDate, MusterError, type Task, tiers } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { visible } from "../legacy-sql.ts";
import { planHandlers } from "../plans/handlers.ts";
import { queueHandlers } from "../queue/handlers.ts";
import { listTasks } from "../queue/view.ts";
import { searchAs } from "../research/search.ts";
import type { Call } from "../runtime/call.ts";
import { byRank, openPrerequisites } from "../tasks/find.ts";
import type { Team } from "../team.ts";

/** The task, with its place in the queue as the caller sees it. */
export async function rankedTask(call: Call, id: number): Promise<Task & { rank: number | null }> {
  const { sql } = call;
  const task = await queueHandlers.task_show(call, { id });
  const [{ rank }] = await sql<[{ rank: number }]>`
    select count(*) as rank from tasks where ${visible(call, "tasks")}
      and (${byRank(sql)}) <= (select ${byRank(sql)} from tasks where id = ${taskId.parse(task.id)})`;
  return { ...task, rank: task.closed_at === null ? rank : null };
}

function nothingIfAbsent(error: unknown): undefined {
  if (error instanceof MusterError && error.code === "not_found") return undefined;
  throw error;
}

export function deskOf(call: Call, { directory, settings }: Team): StoreReader {
  const { sql } = call;
  return {
    async personIn(text) {
      const words = text.match(/[\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*/gu) ?? [];
      const [outsider] = await sql<{ assignee: string }[]>`
        select assignee from tasks where assignee = any(${words.flatMap((word) => [word, word.toLowerCase()])})
          and closed_at is null and ${visible(call, "tasks")} limit 1`;
      const self = /\b(?:my|mine|I|(?:for|to) me)\b/i.test(text) ? call.actor : undefined;
      return words.map(directory).find(Boolean) ?? outsider?.assignee ?? self;
    },
    tasks: async (filters, limit) => (await queueHandlers.task_list(call, { ...filters, limit })).items,
    ready: async (limit) => (await queueHandlers.task_next(call, { limit })).items,
    async blocked(limit) {
      const isBlocked = sql`waiting_on is not null or cardinality(${openPrerequisites(sql)}) > 0`;
      return (await listTasks(call, sql`tier < ${tiers.closed} and (${isBlocked})`, { limit })).items;
    },
    find: async (q, limit) => (await queueHandlers.task_search(call, { q, limit })).items,
    task: (id) => rankedTask(call, id).catch(nothingIfAbsent),
    plan(member, daysAhead) {
      const date = daysAhead ? addDays(localDate(call.now, settings.zone), daysAhead) : "today";
      return planHandlers.plan_show(call, { date, member });
    },
    loads: () => sql<{ name: string; open: number; urgent: number }[]>`
      select coalesce(holder, assignee) as name, count(*) as open,
        count(*) filter (where urgency in ('high', 'critical')) as urgent
      from tasks where closed_at is null and coalesce(holder, assignee) is not null and ${visible(call, "tasks")}
      group by 1 order by urgent desc, open desc, name`,
    search: searchAs(call),
  };
}
