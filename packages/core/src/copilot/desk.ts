import type { StoreReader } from "@muster/agents/copilot/answers";
import { addDays, localDate, type Task } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { planHandlers } from "../plans/handlers.ts";
import { queueHandlers } from "../queue/handlers.ts";
import { listTasks } from "../queue/view.ts";
import { searchAs } from "../research/search.ts";
import { type Call, nothingIfAbsent } from "../runtime/call.ts";
import type { Team } from "../team.ts";

/** The task, with its place in the queue as the caller sees it. */
export async function rankedTask(call: Call, id: number): Promise<Task & { rank: number | null }> {
  const task = await queueHandlers.task_show(call, { id });
  return { ...task, rank: task.closed_at === null ? await call.store.queue.rankOf(taskId.parse(task.id)) : null };
}

export function deskOf(call: Call, { directory, settings }: Team): StoreReader {
  const { queue } = call.store;
  return {
    async personIn(text) {
      const words = text.match(/[\p{L}\p{N}]+(?:[._-][\p{L}\p{N}]+)*/gu) ?? [];
      const outsider = await queue.assigneeAmong(words.flatMap((word) => [word, word.toLowerCase()]));
      const self = /\b(?:my|mine|I|(?:for|to) me)\b/i.test(text) ? call.actor : undefined;
      return words.map(directory).find(Boolean) ?? outsider?.name ?? self;
    },
    tasks: async (filters, limit) => (await queueHandlers.task_list(call, { ...filters, limit })).items,
    ready: async (limit) => (await queueHandlers.task_next(call, { limit })).items,
    blocked: async (limit) => (await listTasks(call, { open: true, blocked: true }, { limit })).items,
    find: async (q, limit) => (await queueHandlers.task_search(call, { q, limit })).items,
    task: (id) => rankedTask(call, id).catch(nothingIfAbsent),
    plan(member, daysAhead) {
      const date = daysAhead ? addDays(localDate(call.now, settings.zone), daysAhead) : "today";
      return planHandlers.plan_show(call, { date, member });
    },
    loads: () => queue.loads(),
    search: searchAs(call),
  };
}
