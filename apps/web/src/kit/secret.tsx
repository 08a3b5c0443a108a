import type { ReactNode } from "react";
import { showDialog } from "./dialog.tsx";
import { Field } from "./form.tsx";

/** Shows what the server says only once, ready to be copied. */
export function showSecrets(title: string, advice: string, values: Record<string, string | null>): void {
  const fieldOf = ([label, value]: [string, string | null]): ReactNode =>
    value && <Field key={label} label={label} value={value} readOnly onFocus={({ target }) => target.select()} />;
  showDialog(
    title,
    <div className="form">
      <p className="muted">{advice}</p>
      {Object.entries(values).map(fieldOf)}
    </div>,
  );
}
