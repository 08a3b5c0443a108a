import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Button } from "./button.tsx";
import { showDialog } from "./dialog.tsx";

/** What was entered, by the name of its field. */
export interface Entered {
  text(name: string): string;
  /** The ticked ones of a group of boxes. */
  all(name: string): string[];
  /** The items of a text with commas between them. */
  list(name: string): string[];
}

interface FormProps {
  action: string;
  danger?: boolean;
  children?: ReactNode;
  /** Answers `undefined` if it was refused. What was entered then stays. */
  onSubmit(entered: Entered): Promise<unknown>;
  onDone?(form: HTMLFormElement): void;
}

export function Form({ action, danger, children, onSubmit, onDone }: FormProps): ReactNode {
  const [isBusy, setBusy] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    if (isBusy) return;
    const data = new FormData(form);
    const text = (name: string): string => String(data.get(name) ?? "").trim();
    setBusy(true);
    const answer = await onSubmit({
      text,
      list: (name) =>
        text(name)
          .split(",")
          .flatMap((item) => item.trim() || []),
      all: (name) => data.getAll(name).map(String),
    });
    setBusy(false);
    if (answer !== undefined && form.isConnected) onDone?.(form);
  }

  return (
    <form
      className="form"
      onKeyDown={(event) =>
        event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget);
      }}
    >
      {children}
      <Button type="submit" tone={danger ? "danger" : "primary"} aria-busy={isBusy}>
        {action}
      </Button>
    </form>
  );
}

export function showForm(title: string, form: FormProps): void {
  // By then it may have opened another, as to show a secret.
  const close = showDialog(title, <Form onDone={() => close()} {...form} />);
}

/** Asks before what cannot be undone. */
export function confirm(question: string, effect: string, action: string, run: () => Promise<unknown>): void {
  showForm(question, { action, danger: true, onSubmit: run, children: <p className="muted">{effect}</p> });
}

function Labelled({ label, children }: { label: string; children(id: string): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
    </div>
  );
}

export function Field({ label, ...props }: ComponentProps<"input"> & { label: string }): ReactNode {
  return <Labelled label={label}>{(id) => <input id={id} autoComplete="off" {...props} />}</Labelled>;
}

export function TextField({ label, ...props }: ComponentProps<"textarea"> & { label: string }): ReactNode {
  return <Labelled label={label}>{(id) => <textarea id={id} {...props} />}</Labelled>;
}

/** A value, or a value and its label. */
export type Option = string | [string, string];

export function Options({ of }: { of: readonly Option[] }): ReactNode {
  return of.map((option) => {
    const [value, label] = typeof option === "string" ? [option, option] : option;
    return (
      <option key={value} value={value}>
        {label}
      </option>
    );
  });
}

type SelectProps = ComponentProps<"select"> & { label: string; options: readonly Option[] };

export function SelectField({ label, options, ...props }: SelectProps): ReactNode {
  return (
    <Labelled label={label}>
      {(id) => (
        <select id={id} {...props}>
          <Options of={options} />
        </select>
      )}
    </Labelled>
  );
}

export function Check({ label, ...props }: ComponentProps<"input"> & { label: string }): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...props} />
      {label}
    </label>
  );
}
