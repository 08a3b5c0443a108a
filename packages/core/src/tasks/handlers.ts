import { MusterError, taskKey, tiers } from "@muster/schema";
import type { taskOperations } from "@muster/schema/operations/tasks";
import type { Handlers } from "../operations/call.ts";
import { lockTask } from "./find.ts";
import { updateTasks } from "./update.ts";
import { listTasks, showTask } from "./view.ts";

export const taskHandlers: Handlers<typeof taskOperations> = {
  task_list: (call, { all, ...paging }) =>
    listTasks(call, all ? call.sql`true` : call.sql`tier < ${tiers.closed}`, paging),

  task_show: (call, { id }) => showTask(call, id),

  async task_done(call, input) {
    const { id, blocked_by } = await lockTask(call, input.id);
    if (blocked_by.length) {
      const names = blocked_by.map(taskKey);
      const message = `${taskKey(id)} is blocked by ${new Intl.ListFormat("en").format(names)}. Finish or dismiss ${names.length > 1 ? "them" : "it"} first.`;
      throw new MusterError("blocked", message, { blocked_by: names });
    }
    await updateTasks(call, [
      { id, edit: ({ overrides }) => ({ overrides: { ...overrides, status: "done" }, touched_at: call.now }) },
    ]);
    return showTask(call, id);
  },
};
