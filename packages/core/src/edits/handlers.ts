import { MusterError, type Status, type Task, type TaskLink, taskKey } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { taskOperations } from "@muster/schema/operations/tasks";
import { lookalikesOf, saveSimilar } from "../queue/search.ts";
import { showTask, summarizeTasks } from "../queue/view.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { type FoundTask, lockTask } from "../tasks/find.ts";
import { addTask, splitTask } from "./add.ts";
import { addLink, changeTask, commentOn, lockPair, removeLink, requireOpen } from "./change.ts";
import { editMany, editTask } from "./edit.ts";
import { mergeByHand, unmerge } from "./merge.ts";
import { undo } from "./undo.ts";

/** Works on a task under its lock, and answers with it as it then is. */
async function onTask(call: Call, id: number, work: (task: FoundTask) => Promise<void>): Promise<Task> {
  const task = await lockTask(call, id);
  await work(task);
  return showTask(call, task.id);
}

function close(call: Call, status: Status, { id, note, claim_token }: Parsed<"task_done">): Promise<Task> {
  return onTask(call, id, async (task) => {
    const isRepeat = note && task.status === status && (await call.store.comments.hasSaid(task.id, note));
    if (note && !isRepeat) await commentOn(call, task, note);
    await editTask(call, task, { status }, claim_token);
  });
}

async function setLink(call: Call, link: TaskLink, remove = false): Promise<Task> {
  // A fusion under way may be merging the two.
  if (link.kind === "apart") await call.store.locks.fusion();
  const [task, other] = await lockPair(call, link.task, link.other);
  await (remove ? removeLink : addLink)(call, task, other, link.kind);
  return showTask(call, task.id);
}

export const taskHandlers: Handlers<typeof taskOperations> = {
  async task_add(call, task) {
    // Before the fusion lock is taken, so that nobody waits for the search.
    const lookalikes = await lookalikesOf(call, task.title ?? task.text ?? "");
    const id = await addTask(call, task);
    await saveSimilar(call, id, lookalikes);
    return showTask(call, id);
  },

  task_edit: (call, { id, version, claim_token, ...edit }) =>
    onTask(call, id, (task) => {
      if (version === undefined || (version === task.version && id === task.id))
        return editTask(call, task, edit, claim_token);
      const message = `${taskKey(task.id)} has changed since version ${version}. Read it again, and edit version ${task.version}.`;
      throw new MusterError("stale_version", message, { version: task.version });
    }),

  task_edit_many: editMany,

  task_done: (call, input) => close(call, "done", input),

  task_dismiss: (call, { reason, note = reason, ...input }) => close(call, "dismissed", { ...input, note }),

  task_reopen: (call, { id }) =>
    onTask(call, id, async (task) => {
      if (task.closed_at !== null) await editTask(call, task, { status: "todo" });
    }),

  task_accept: (call, { id }) =>
    onTask(call, id, (task) => {
      requireOpen(task);
      return editTask(call, task, task.status === "triage" || task.status === "backlog" ? { status: "todo" } : {});
    }),

  task_snooze: (call, { id, until }) => onTask(call, id, (task) => editTask(call, task, { start_at: until })),

  task_promote: (call, { id }) =>
    onTask(call, id, (task) => {
      requireOpen(task);
      return editTask(call, task, { kind: "ship" });
    }),

  task_comment: (call, { id, text }) =>
    onTask(call, id, async (task) => {
      await commentOn(call, task, text);
      await changeTask(call, task, {}, { type: "task.commented" });
    }),

  task_depend: (call, { id, on, remove }) => setLink(call, { task: id, other: on, kind: "depends" }, remove),

  task_link: (call, { id, to, kind, remove }) => setLink(call, { task: id, other: to, kind }, remove),

  async task_plan(call, input) {
    const subtasks = await summarizeTasks(call, await splitTask(call, input));
    return { ...(await showTask(call, input.id)), subtasks };
  },

  task_merge: async (call, { id, into }) => showTask(call, await mergeByHand(call, id, into)),

  task_unmerge: async (call, input) => showTask(call, await unmerge(call, input)),

  undo,
};
