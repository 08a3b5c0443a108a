import { type Goal, type GoalStatus, goalStatuses } from "@muster/schema";
import { Pencil, Target } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { takeFocus } from "../kit/dialog.tsx";
import { type Entered, Field, type Option, SelectField, showForm, TextField } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { Badge, Bar } from "../kit/marks.tsx";
import { inWords } from "../kit/words.ts";
import { hrefOf } from "../shell/route.ts";

function showGoalForm(all: Goal[], goal?: Goal): void {
  const parents = all.filter((other) => other !== goal).map(({ id, title }): Option => [id, title]);
  const save = ({ text }: Entered): Promise<unknown> => {
    const fields = {
      title: text("title"),
      why: text("why"),
      status: text("status") as GoalStatus,
      parent: text("parent") || null,
    };
    return goal ? write("goal_edit", { id: goal.id, ...fields }) : write("goal_add", fields);
  };
  showForm(goal ? `Edit ${goal.id}` : "Add a goal", {
    action: "Save",
    onSubmit: save,
    children: (
      <>
        <Field ref={takeFocus} label="Title" name="title" defaultValue={goal?.title} required />
        <TextField label="Why it matters" name="why" defaultValue={goal?.why} />
        <div className="fields">
          <SelectField
            label="Part of"
            name="parent"
            defaultValue={goal?.parent ?? ""}
            options={[["", "No other goal"], ...parents]}
          />
          <SelectField label="Status" name="status" defaultValue={goal?.status} options={goalStatuses} />
        </div>
      </>
    ),
  });
}

function Branch({ all, parent }: { all: Goal[]; parent: string | null }): ReactNode {
  const goals = all.filter((goal) => goal.parent === parent);
  if (!goals.length) return null;
  return (
    <ul className="goals">
      {goals.map((goal) => (
        <li key={goal.id}>
          <div className="line goal">
            <Target className="muted" />
            <a className="fill" href={hrefOf("queue", { goal: goal.id })}>
              <b>{goal.title}</b> <span className="muted">{goal.why}</span>
            </a>
            {goal.status !== "active" && <Badge>{inWords(goal.status)}</Badge>}
            <Bar share={goal.done / (goal.done + goal.open)} />
            <span className="muted figure">
              {goal.done} of {goal.done + goal.open}
            </span>
            {may("goal_edit") && (
              <IconButton icon={Pencil} label={`Edit ${goal.id}`} onClick={() => showGoalForm(all, goal)} />
            )}
          </div>
          <Branch all={all} parent={goal.id} />
        </li>
      ))}
    </ul>
  );
}

export function Goals(): ReactNode {
  const read = useRead("goal_list", { limit: 1000 });
  const add = may("goal_add") && <Button onClick={() => showGoalForm(read.data?.items ?? [])}>Add a goal</Button>;
  return (
    <Section title="Goals" aside={add}>
      <Loaded read={read}>
        {({ items }) =>
          items.length ? (
            <Branch all={items} parent={null} />
          ) : (
            <p className="none">No goals yet. A goal tells people and agents why a task matters.</p>
          )
        }
      </Loaded>
    </Section>
  );
}
