import { type Urgency, urgencies } from "@muster/schema";
import { write } from "../api/write.ts";
import { takeFocus } from "../kit/dialog.tsx";
import { type Entered, Field, type Option, SelectField, showForm, TextField } from "../kit/form.tsx";
import { tell } from "../kit/toasts.tsx";
import { inWords } from "../kit/words.ts";
import { openTask } from "../shell/route.ts";

async function add({ text }: Entered): Promise<unknown> {
  const task = await write("task_add", {
    text: text("text"),
    description: text("description") || undefined,
    urgency: (text("urgency") as Urgency) || undefined,
    due: text("due") || undefined,
  });
  if (!task) return undefined;
  const twin = task.similar.find(({ likely }) => likely);
  tell(`${task.id} added${twin ? `. It may be the same as ${twin.id}` : ""}`, {
    label: "Open",
    run: () => openTask(task.id),
  });
  return task;
}

export function showNewTask(): void {
  const levels = urgencies.map((urgency): Option => [urgency, inWords(urgency)]);
  showForm("New task", {
    action: "Add task",
    onSubmit: add,
    children: (
      <>
        <Field
          ref={takeFocus}
          label="What needs doing?"
          name="text"
          placeholder="Rotate the API keys by Friday"
          required
        />
        <TextField label="Details" name="description" />
        <div className="fields">
          <SelectField label="Urgency" name="urgency" options={[["", "As the words say"], ...levels]} />
          <Field label="Due" name="due" type="date" />
        </div>
      </>
    ),
  });
}
