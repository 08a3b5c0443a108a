import { type Task, type Urgency, urgencies } from "@muster/schema";
import { changed, type Outcome, write } from "../api/write.ts";
import { takeFocus } from "../kit/dialog.tsx";
import { type Entered, Field, type Option, SelectField, showForm, TextField } from "../kit/form.tsx";
import { inWords } from "../kit/words.ts";

function outcome({ id, similar }: Task): Outcome {
  const twin = similar.find(({ likely }) => likely);
  return changed(`${id} added${twin ? `. It may be the same as ${twin.id}` : ""}`);
}

function add({ text }: Entered): Promise<unknown> {
  const fields = {
    text: text("text"),
    description: text("description") || undefined,
    urgency: (text("urgency") as Urgency) || undefined,
    due: text("due") || undefined,
  };
  return write("task_add", fields, { outcome });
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
