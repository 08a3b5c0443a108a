import type { Board } from "@muster/agents/fuse/board";
import type { Fusion } from "@muster/agents/fuse/working-board";
import { type Candidate, type Status, type TaskLink, taskKey } from "@muster/schema";
import type { MergedParts } from "@muster/schema/tables";
import { omit, uniqBy } from "es-toolkit";
import { type NewEvent, record } from "../journal/journal.ts";
import type { SystemContext } from "../runtime/context.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { type TaskChange, updateTasks } from "../tasks/update.ts";
import { inherit, type Merge } from "./merge.ts";

interface Touch {
  arrived: Candidate[];
  inherits: OwnFields[];
  /** A new status override, or null to clear it. */
  status?: Status | null;
}

/** Gathers all that one fusion does to each task, so that each is derived and journaled once. */
export class TouchedTasks {
  readonly #touches = new Map<number, Touch>();
  readonly #owners: Map<number, string | null>;
  readonly #firstNewId: number;

  constructor(board: Board, fusion: Fusion) {
    this.#owners = new Map([...board.tasks, ...fusion.created].map(({ id, owner }) => [id, owner]));
    this.#firstNewId = board.next_id;
    for (const { candidate, task } of fusion.placed) if (task !== null) this.#of(task).arrived.push(candidate);
    for (const task of fusion.left) this.#of(task);
    for (const { task, status } of fusion.statuses) this.#of(task).status = status;
  }

  link(links: TaskLink[]): void {
    for (const { task, other, kind } of links) if (kind === "depends") for (const id of [task, other]) this.#of(id);
  }

  merge({ from, into }: Merge, parts: MergedParts): void {
    this.link(parts.links);
    const [merged, survivor] = [this.#of(from), this.#of(into)];
    survivor.arrived.push(...merged.arrived);
    survivor.inherits.push(...(parts.task ? [parts.task] : []), ...merged.inherits);
    this.#touches.delete(from);
  }

  async save(context: SystemContext, preset: Partial<OwnFields>): Promise<void> {
    const refusals = await this.#keepBlockedOpen(context);
    const touches = [...this.#touches].sort(([a], [b]) => a - b);
    const changes = touches.map(([id, touch]) => this.#changeOf(id, touch, preset));
    await updateTasks(context, changes);
    await record(context, [...refusals, ...touches.flatMap(([id, touch]) => this.#privateLinks(id, touch))]);
  }

  #of(id: number): Touch {
    const touch = this.#touches.get(id) ?? { arrived: [], inherits: [] };
    this.#touches.set(id, touch);
    return touch;
  }

  async #keepBlockedOpen({ store }: SystemContext): Promise<NewEvent[]> {
    const closing = [...this.#touches].filter(([, { status }]) => status === "done").map(([id]) => id);
    if (!closing.length) return [];
    // So that none gains a prerequisite between this check and its closing.
    await store.tasks.lock([...this.#touches.keys()]);
    const blocked = (await store.tasks.withDependencies(closing)).filter(({ blocked_by }) => blocked_by.length);
    for (const { id } of blocked) this.#of(id).status = undefined;
    return blocked.map(({ id, owner, blocked_by }) => ({
      type: "task.close_refused",
      task_id: id,
      owner,
      data: { blocked_by: blocked_by.map(taskKey) },
    }));
  }

  #changeOf(id: number, { arrived, inherits, status }: Touch, preset: Partial<OwnFields>): TaskChange {
    const owner = this.#owners.get(id) ?? null;
    const own = arrived.filter((candidate) => candidate.owner === owner);
    const hasNews = own.length || inherits.some((merged) => merged.owner === owner);
    const inherited = (task: OwnFields): OwnFields => inherits.reduce((sum, merged) => inherit(sum, merged), task);
    return {
      id,
      create: id >= this.#firstNewId ? { ...preset, owner } : undefined,
      edit: (task) => withStatus(inherited(task), status),
      event: hasNews ? { data: { signals: nameSignals(own) } } : undefined,
    };
  }

  /** Only its owner learns that a private signal joined a shared task. */
  #privateLinks(id: number, { arrived }: Touch): NewEvent[] {
    const foreign = arrived.filter(({ owner }) => owner !== (this.#owners.get(id) ?? null));
    return [...Map.groupBy(foreign, ({ owner }) => owner)].map(([owner, candidates]) => ({
      type: "task.linked",
      task_id: id,
      owner,
      data: { signals: nameSignals(candidates) },
    }));
  }
}

function withStatus(task: OwnFields, status: Touch["status"]): OwnFields {
  if (status === undefined) return task;
  return { ...task, overrides: status ? { ...task.overrides, status } : omit(task.overrides, ["status"]) };
}

function nameSignals(candidates: Candidate[]): { source: string; id: string }[] {
  return uniqBy(candidates, ({ signal }) => signal).map(({ source, source_id }) => ({ source, id: source_id }));
}
