import type { Task } from "@muster/schema";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { may } from "../api/session.ts";
import { Button } from "../kit/button.tsx";
import { takeFocus } from "../kit/dialog.tsx";
import { Form, TextField } from "../kit/form.tsx";
import { edit } from "./edits.ts";

const SHOWN_AT_FIRST = 600;
const FENCE = /^```.*\n?/m;

export function Title({ task }: { task: Task }): ReactNode {
  // Kept apart from the task, so that a live update does not wipe out what is being typed.
  const [draft, setDraft] = useState<string>();
  if (!may("task_edit")) return <h2 className="title">{task.title}</h2>;

  async function save(): Promise<void> {
    const title = draft?.replace(/\s+/g, " ").trim();
    if (title && title !== task.title && !(await edit([task], { title }, "renamed"))) return;
    setDraft(undefined);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    // At once, since the blur that follows would save it.
    if (event.key === "Escape") flushSync(() => setDraft(undefined));
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.blur();
  }

  return (
    <textarea
      className="title"
      aria-label="Title"
      rows={1}
      value={draft ?? task.title}
      onChange={({ target }) => setDraft(target.value)}
      onKeyDown={onKeyDown}
      onBlur={save}
    />
  );
}

/** Code fences set logs apart. Nothing else that a source wrote is markup here. */
function paragraphsOf(text: string): ReactNode {
  return text.split(FENCE).map((part, place) => {
    const Tag = place % 2 ? "pre" : "p";
    const key = `${place}`;
    return (
      part.trim() && (
        <Tag key={key} className="prose">
          {part.replace(/^\n+/, "").trimEnd()}
        </Tag>
      )
    );
  });
}

export function MergedWords({ task }: { task: Task }): ReactNode {
  return task.merged.map(({ id, title, description }) => (
    <details key={id + title} className="description">
      <summary>
        From <span className="id">{id}</span> {title}
      </summary>
      {paragraphsOf(description)}
    </details>
  ));
}

export function Description({ task }: { task: Task }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const [length, setLength] = useState(SHOWN_AT_FIRST);
  const { description } = task;
  if (isEditing) {
    return (
      <Form
        action="Save"
        onSubmit={({ text }) => edit([task], { description: text("description") }, "described")}
        onDone={() => setEditing(false)}
      >
        <TextField
          ref={takeFocus}
          label="Description"
          name="description"
          defaultValue={description}
          onKeyDown={({ key }) => key === "Escape" && setEditing(false)}
        />
      </Form>
    );
  }
  return (
    <div className="description">
      {paragraphsOf(description.length > length ? `${description.slice(0, length)}…` : description)}
      <div className="cluster">
        {description.length > length && (
          <Button tone="quiet" onClick={() => setLength(length * 10)}>
            Show more
          </Button>
        )}
        {may("task_edit") && (
          <Button tone="quiet" onClick={() => setEditing(true)}>
            {description ? "Edit description" : "Add a description"}
          </Button>
        )}
      </div>
    </div>
  );
}
