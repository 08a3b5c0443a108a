// Runs the example day with the model that MUSTER_MODEL and MUSTER_MODEL_URL name, and checks what must hold with any.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readPages } from "@muster/cli/api";
import { startDemo } from "@muster/cli/demo";
import type { Plan, Task } from "@muster/schema";
import { countBy, sumBy } from "es-toolkit";

const MOST_CALLS = 12;
const WORKING_HOURS = { start: "T09:00", end: "T17:00:00.000Z" };

const sources = globSync(join(import.meta.dirname, "../examples/*.json")).flatMap(
  (file): { source: string; id: string; title?: string; body?: string }[] => JSON.parse(readFileSync(file, "utf8")),
);

function isQuoted({ source, id, quote }: Task["signals"][number]): boolean {
  const { title, body } = sources.find((signal) => signal.source === source && signal.id === id) ?? {};
  return [title, body].some((text) => text?.includes(quote));
}

/** Written apart from the planner's own validator, so that it can catch that one out. */
function isValid({ date, slots }: Plan, tasks: Task[]): boolean {
  return slots.every(
    (slot) =>
      slot.type === "meeting" ||
      (slot.start < slot.end &&
        slot.start >= date + WORKING_HOURS.start &&
        slot.end <= date + WORKING_HOURS.end &&
        (slot.type !== "task" || tasks.some(({ id }) => id === slot.task_id)) &&
        !slots.some((other) => other !== slot && other.start < slot.end && slot.start < other.end)),
  );
}

if (!process.env.MUSTER_MODEL) throw new Error("Set MUSTER_MODEL and MUSTER_MODEL_URL.");
Object.assign(process.env, { MUSTER_NOW: "2027-01-04T09:00", MUSTER_TZ: "UTC" });

await using demo = await startDemo();
const { api, tasks } = demo;
const [members, calls, decisions] = await Promise.all([
  api("member_list", {}),
  readPages((paging) => api("model_call_list", paging)),
  readPages((paging) => api("decision_list", paging)),
]);
const people = members.items.filter(({ kind }) => kind === "person");
const plans = await Promise.all(people.map(({ name }) => api("plan_show", { member: name })));
const [first] = tasks;

const checks = {
  "the model replied": calls.items.some(({ tokens }) => tokens > 0),
  [`at most ${MOST_CALLS} calls`]: calls.items.length <= MOST_CALLS,
  "the outage is first in the queue": first?.live === true && first.signals.some(({ kind }) => kind === "alert"),
  "the outage is first in a plan": plans.some(
    ({ slots }) => slots.find(({ task_id }) => task_id)?.task_id === first?.id,
  ),
  "every plan is valid": plans.every((plan) => isValid(plan, tasks)),
  "every quote is in its source": tasks.every(({ signals }) => signals.every(isQuoted)),
};

const seconds = Math.round(sumBy(calls.items, ({ ms }) => ms) / 1000);
console.log(`${process.env.MUSTER_MODEL}: ${tasks.length} open tasks`);
console.log(`${calls.items.length} calls, ${sumBy(calls.items, ({ tokens }) => tokens)} tokens, ${seconds} s`);
console.log(countBy(calls.items, ({ agent, outcome }) => `${agent} ${outcome}`));
console.log(countBy(decisions.items, ({ agent, made_by }) => `${agent} decided by ${made_by}`));
console.log(
  countBy(
    decisions.items.filter(({ model }) => !model).flatMap(({ reasons }) => reasons),
    String,
  ),
);
for (const [name, holds] of Object.entries(checks)) console.log(`${holds ? "ok  " : "FAIL"} ${name}`);
if (!Object.values(checks).every(Boolean)) process.exitCode = 1;
