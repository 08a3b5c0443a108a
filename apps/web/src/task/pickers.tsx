import { addDays, type LocalDate, statuses, type TaskSummary, taskKinds, taskTypes, urgencies } from "@muster/schema";
import { uniq } from "es-toolkit";
import { read } from "../api/read.ts";
import { me } from "../api/session.ts";
import { changed, write } from "../api/write.ts";
import { takeFocus } from "../kit/dialog.tsx";
import { Field, showForm } from "../kit/form.tsx";
import { Avatar } from "../kit/marks.tsx";
import { type Choice, choose } from "../kit/picker.tsx";
import { dateIn, dayName, hoursAndMinutes, inWords, today } from "../kit/words.ts";
import { edit, merge, nameOf } from "./edits.ts";
import { searchTasks } from "./search.tsx";
import { StatusIcon, UrgencyIcon } from "./task-marks.tsx";

export function pickStatus(tasks: TaskSummary[]): void {
  const choices = statuses.map((status) => ({
    label: inWords(status),
    icon: <StatusIcon status={status} />,
    run: () => edit(tasks, { status }, `moved to ${inWords(status)}`),
  }));
  choose({ title: `Status of ${nameOf(tasks)}`, choices });
}

export function pickUrgency(tasks: TaskSummary[]): void {
  const choices = urgencies.toReversed().map((urgency) => ({
    label: inWords(urgency),
    icon: <UrgencyIcon urgency={urgency} />,
    run: () => edit(tasks, { urgency }, `set to ${urgency}`),
  }));
  choose({ title: `Urgency of ${nameOf(tasks)}`, choices });
}

export function pickType(tasks: TaskSummary[]): void {
  const types = taskTypes.map((type) => ({ label: inWords(type), run: () => edit(tasks, { type }, `set to ${type}`) }));
  const kinds = taskKinds.map((kind) => ({
    label: inWords(kind),
    hint: kind === "ship" ? "ends in a pull request" : "ends in a report",
    run: () => edit(tasks, { kind }, `set to ${kind}`),
  }));
  choose({ title: `Type or kind of ${nameOf(tasks)}`, choices: [...types, ...kinds] });
}

export function pickAssignee(tasks: TaskSummary[]): void {
  const to = (assignee: string | null): Choice => ({
    label: assignee ?? "Nobody",
    icon: <Avatar name={assignee} />,
    run: () => edit(tasks, { assignee }, `assigned to ${assignee ?? "nobody"}`),
  });
  const load = async (): Promise<Choice[]> => {
    const { items } = await read("member_list", {});
    return [...uniq([me().name, ...items.map(({ name }) => name)]), null].map(to);
  };
  choose({ title: `Assign ${nameOf(tasks)}`, choices: load });
}

export function pickLabel(tasks: TaskSummary[]): void {
  const choices = uniq(tasks.flatMap(({ labels }) => labels)).map((label) => ({
    label: `Remove ${label}`,
    run: () => edit(tasks, { remove_labels: [label] }, `no longer labelled ${label}`),
  }));
  const more = (label: string): Choice[] => [
    { label: `Add ${label}`, run: () => edit(tasks, { add_labels: [label] }, `labelled ${label}`) },
  ];
  choose({ title: `Labels of ${nameOf(tasks)}`, choices, more });
}

export function pickEstimate(tasks: TaskSummary[]): void {
  const of = (minutes: number | null): Choice => {
    const label = minutes ? hoursAndMinutes(minutes) : "None";
    return { label, run: () => edit(tasks, { estimate_minutes: minutes }, `estimate: ${label}`) };
  };
  const more = (text: string): Choice[] => (/^[1-9]\d*$/.test(text) ? [{ ...of(Number(text)), hint: "minutes" }] : []);
  choose({ title: `Estimate for ${nameOf(tasks)}`, choices: [15, 30, 60, 120, 240, 480, null].map(of), more });
}

function dayChoices(title: string, offsets: number[], set: (date: LocalDate) => Promise<unknown>): Choice[] {
  const near = offsets
    .map((days) => addDays(today(), days))
    .map((date) => ({ label: dayName(date), hint: dateIn("long", date), run: () => set(date) }));
  const children = <Field ref={takeFocus} label="Date" name="date" type="date" required />;
  const another = (): void => showForm(title, { action: "Set", children, onSubmit: ({ text }) => set(text("date")) });
  return [...near, { label: "Another date…", run: another }];
}

export function pickDue(tasks: TaskSummary[]): void {
  const title = `Due date of ${nameOf(tasks)}`;
  const days = dayChoices(title, [0, 1, 2, 3, 4, 7, 14], (due) => edit(tasks, { due }, `due: ${dayName(due)}`));
  choose({ title, choices: [...days, { label: "None", run: () => edit(tasks, { due: null }, "due: never") }] });
}

export function pickSnooze(tasks: TaskSummary[]): void {
  const title = `Snooze ${nameOf(tasks)} until`;
  const until = (start_at: string): Promise<unknown> => edit(tasks, { start_at }, "snoozed");
  const choices = [
    { label: "An hour from now", run: () => until("1h") },
    ...dayChoices(title, [1, 2, 7], until),
    { label: "Wake now", run: () => edit(tasks, { start_at: null }, "woken") },
  ];
  choose({ title, choices });
}

export function pickSurvivor({ id }: TaskSummary): void {
  choose({ title: `Merge ${id} into`, more: searchTasks((into) => merge(id, into), id) });
}

export function pickPrerequisite({ id }: TaskSummary): void {
  const depend = (on: string): unknown =>
    write("task_depend", { id, on }, { outcome: changed(`${id} waits for ${on}`) });
  choose({ title: `${id} waits for`, more: searchTasks(depend, id) });
}

export function pickGoal({ id }: TaskSummary): void {
  const link = (goal: string | null): unknown =>
    write("goal_link", { task: id, goal }, { outcome: changed(`${id} serves ${goal ?? "no goal"}`) });
  const load = async (): Promise<Choice[]> => {
    const { items } = await read("goal_list", { status: "active", limit: 1000 });
    const goals = items.map((goal) => ({ label: goal.title, hint: goal.id, run: () => link(goal.id) }));
    return [...goals, { label: "No goal", run: () => link(null) }];
  };
  choose({ title: `Goal of ${id}`, choices: load });
}
