import type { queueOperations } from "@muster/schema/operations/queue";
import { bestReady } from "../claims/ready.ts";
import { withGoals } from "../goals/tasks.ts";
import type { Handlers } from "../operations/call.ts";
import { search } from "../search/search.ts";
import { requireTask } from "../tasks/find.ts";
import { afterCursor, listTasks, showTask } from "../tasks/view.ts";
import { digest } from "./digest.ts";
import { filtered } from "./filters.ts";
import { inbox } from "./inbox.ts";
import { passagesOf } from "./passages.ts";
import { whySignal, whyTask } from "./why.ts";

export const queueHandlers: Handlers<typeof queueOperations> = {
  task_list: async (call, { limit, cursor, ...filters }) =>
    listTasks(call, (await filtered(call, filters)).condition, { limit, cursor }),
  async task_next(call, { limit, cursor }) {
    const ready = call.sql`id = any(array(${bestReady(call, limit + 1, afterCursor(call, cursor))}))`;
    const page = await listTasks(call, ready, { limit });
    return { ...page, items: await withGoals(call, page.items) };
  },
  task_show: async (call, { id }) => showTask(call, (await requireTask(call, id)).id),
  task_search: search,
  task_digest: digest,
  task_why: (call, { id }) => whyTask(call, id),
  task_passages: (call, { id }) => passagesOf(call, id),
  signal_why: whySignal,
  inbox,
};
