import { randomUUID } from "node:crypto";
import { captureFinding } from "@muster/agents/extract/explicit";
import { toCandidates } from "@muster/agents/fuse/candidates";
import { admit } from "@muster/agents/ingest/ingest";
import { type Finding, MusterError, SHARED_COPIES, type Signal, taskKey } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import { savePlacements } from "../fusion/fuse.ts";
import type { Call } from "../runtime/call.ts";
import { saveVersions } from "../signals/ingest.ts";
import { lockTask } from "../tasks/find.ts";
import { judgeTasks } from "../tasks/judge.ts";
import { updateTasks } from "../tasks/update.ts";
import { loadTeam } from "../team.ts";

/**
 * The team gets a copy of the task's words, as a signal of its own. The signals that it came from stay private, with
 * all that was derived from them, so nothing that they said or will say can reach the team.
 */
export async function shareTask(call: Call, given: number): Promise<number> {
  const { store } = call;
  await store.locks.fusion();
  const task = await lockTask(call, given);
  const { id } = task;
  if (task.owner === null) return id;
  const names = (await store.links.privatePrerequisites(id)).map(taskKey).join(", ");
  const message = `${taskKey(id)} waits for the private ${names}. Share that first, or remove the link.`;
  if (names) throw new MusterError("conflict", message);
  await addCopy(call, task);
  await store.comments.shareExceptReports(id);
  await store.scores.deleteSimilars(id);
  // An undo would bring back, for all to read, what its owner had removed.
  await store.undo.deleteOfTasks([id]);
  await updateTasks(call, [
    { id, edit: () => ({ owner: null, touched_at: call.now }), event: { type: "task.shared" } },
  ]);
  await judgeTasks(call, [id]);
  return id;
}

async function addCopy(call: Call, task: TaskRow): Promise<void> {
  const { title, status, assignee, opened_at } = task;
  const { settings, directory } = await loadTeam(call);
  const lead = await call.store.tasks.leadSignal(task.lead_signal);
  const signal: Signal = {
    ...{ source: SHARED_COPIES, id: randomUUID(), kind: "note", capture: { copy_of: task.lead_signal } },
    ...{ title, body: task.description ?? lead.body, author: lead.author ?? undefined },
    ...{ created: opened_at, at: task.heard_at, state: status === "done" || status === "dismissed" ? status : "open" },
    ...{ type: task.type, urgency: task.urgency, estimate_minutes: task.estimate_minutes ?? undefined },
  };
  // As the task stands, and not as a capture of these words would be read.
  const finding: Finding = {
    ...captureFinding(signal, settings.zone),
    ...{ title, quote: title, due: task.due ?? undefined },
    assignee: (assignee && directory(assignee)) || undefined,
    starts_in: status === "triage" || status === "backlog" ? status : "todo",
  };
  const version = admit({ signal }, { received_at: call.now, added_by: call.actor, shared: true });
  const { ids } = await saveVersions(call, [version], { zone: settings.zone, chunk: null });
  const candidates = toCandidates(signal, [finding], { signal: ids[0] as number, owner: null, started: opened_at });
  const placed = candidates.map((candidate) => ({ candidate, task: task.id }));
  await savePlacements(call, placed);
}
