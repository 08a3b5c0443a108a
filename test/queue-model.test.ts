import { expireLeases } from "@muster/core/claims/failure";
import { systemContext } from "@muster/core/runtime/system";
import { isClosed, MINUTE, type TaskSummary } from "@muster/schema";
import type { Client } from "@muster/schema/client";
import { range } from "es-toolkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Muster, startMuster } from "./support/muster.ts";
import { add, ids } from "./support/queue.ts";
import { poolOf } from "./support/sql.ts";

const TASKS = 5;
const MEMBERS = ["mina", "builder", "tester"];
const MODELLED = [
  "depend",
  "depend",
  "undepend",
  "claim",
  "claim",
  "release",
  "fail",
  "done",
  "dismiss",
  "reopen",
] as const;
/** These only have to keep the rules. The model reads their outcome from the store. */
const OTHERS = ["merge", "unmerge", "undo", "split", "assign", "lapse"] as const;

const step = fc.record({
  does: fc.constantFrom(...MODELLED, ...OTHERS),
  member: fc.constantFrom(...MEMBERS),
  task: fc.nat(TASKS - 1),
  other: fc.nat(TASKS - 1),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;
type Tasks = Map<string, TaskSummary>;

function act(muster: Muster, as: Client, { does, member }: Step, id: string, other: string): Promise<unknown> {
  switch (does) {
    case "depend":
    case "undepend":
      return as("task_depend", { id, on: other, remove: does === "undepend" });
    case "merge":
      return as("task_merge", { id, into: other });
    case "undo":
      return as("undo", {});
    case "split":
      return as("task_plan", { id, subtasks: [{ title: "A part" }] });
    case "assign":
      return as("task_edit", { id, assignee: member });
    case "lapse":
      muster.advance(31 * MINUTE);
      return expireLeases(systemContext(muster.runtime, "sweep"));
    default:
      return as(`task_${does}`, { id });
  }
}

/** What the rules say of a step: that it must be refused, what the task must be if it is not, or that it must pass. */
function predict({ does, member }: Step, task: TaskSummary, other: TaskSummary) {
  const [closed, blocked, isPerson] = [isClosed(task.status), task.blocked_by.length > 0, member === "mina"];
  const hasSay = isPerson || task.holder === null || task.holder === member;
  const predictions = {
    claim: {
      allowed: !closed && !blocked && task.holder === null,
      certain: true,
      leaves: { holder: member, status: "in_progress" },
    },
    release: {
      allowed: hasSay && task.holder !== null,
      certain: true,
      leaves: { holder: null, failures: task.failures },
    },
    fail: {
      allowed: hasSay && task.holder !== null,
      certain: true,
      leaves: { holder: null, start_at: expect.any(String) },
    },
    done: {
      allowed: hasSay && (!blocked || task.status === "done"),
      certain: isPerson,
      leaves: { status: "done", holder: null },
    },
    dismiss: {
      allowed: hasSay && (!blocked || task.status === "dismissed"),
      certain: isPerson,
      leaves: { status: "dismissed" },
    },
    reopen: { allowed: true, certain: true, leaves: { closed_at: null } },
    depend: {
      allowed: task !== other,
      certain: false,
      leaves: { blocked_by: expect.arrayContaining(isClosed(other.status) ? [] : [other.id]) },
    },
    undepend: { allowed: true, certain: true, leaves: { blocked_by: task.blocked_by.filter((id) => id !== other.id) } },
  };
  return does in predictions ? predictions[does as keyof typeof predictions] : undefined;
}

async function expectRules({ api, runtime }: Muster, tasks: Tasks) {
  for (const { status, holder, blocked_by } of tasks.values()) {
    expect(status === "in_progress").toBe(holder !== null);
    expect(blocked_by.filter((id) => tasks.get(id)?.closed_at !== null)).toEqual([]);
  }
  const isReady = (task: TaskSummary) =>
    task.status === "todo" && !task.blocked_by.length && task.failures < 3 && (task.start_at ?? "") <= runtime.now();
  const ready = [...tasks.values()].filter((task) => isReady(task) && (task.assignee ?? "mina") === "mina");
  expect(ids(await api("task_next", { limit: 1000 }))).toEqual(ids({ items: ready }));
  const broken = await poolOf(runtime)`
    with recursive edges as (select task, other, kind from links where kind = 'depends' union all select id, parent, 'parent' from tasks),
      ways as (select * from edges union select ways.task, edges.other, ways.kind from ways join edges on (edges.task, edges.kind) = (ways.other, ways.kind))
    select 'a circle' as fault from ways where task = other
    union all select 'a lost signal' from candidates where task_id not in (select id from tasks)
    union all select 'a merge that leads nowhere' from merges where survivor not in (select id from tasks) or id in (select id from tasks)`;
  expect(broken).toHaveLength(0);
}

test("random operations do what the rules predict, and keep every rule", async () => {
  const muster = await startMuster({ worker: false });
  const clients = new Map<string, Client>([["mina", muster.api]]);
  for (const name of MEMBERS.slice(1)) clients.set(name, await muster.join(name, "agent"));
  const read = async (): Promise<Tasks> => new Map((await muster.tasks()).map((task) => [task.id, task]));

  const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 60 }), async (steps) => {
    const own: string[] = [];
    for (const number of range(TASKS)) own.push(await add(muster.api, `Task ${number}`));
    let tasks = await read();
    const survivor = async (id: string) => (tasks.has(id) ? id : (await muster.api("task_show", { id })).id);
    for (const next of steps) {
      const [id, other] = [own[next.task] as string, own[next.other] as string];
      const [task, second] = [await survivor(id), await survivor(other)].map((key) => tasks.get(key)) as [
        TaskSummary,
        TaskSummary,
      ];
      const prediction = predict(next, task, second);
      const refusal = await act(muster, clients.get(next.member) as Client, next, id, other).then(
        () => undefined,
        (error) => error,
      );
      const before = tasks;
      tasks = await read();
      if (refusal) {
        expect(["conflict", "blocked", "cycle", "claim_lost"], refusal.message).toContain(refusal.code);
        expect(Boolean(prediction?.allowed && prediction.certain), refusal.message).toBe(false);
        expect(tasks).toEqual(before);
      } else if (prediction) {
        expect(prediction.allowed).toBe(true);
        expect(tasks.get(task.id)).toMatchObject(prediction.leaves);
      }
      await expectRules(muster, tasks);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 6, endOnFailure: true });
});
