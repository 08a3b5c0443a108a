import type { TeamSettings } from "@muster/schema";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { type Entered, Form } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";

interface SettingsFormProps {
  title: string;
  about: string;
  editOf(entered: Entered): Partial<TeamSettings>;
  children(settings: TeamSettings): ReactNode;
}

/** Some of the team's settings: a form for an admin, and for the others the same fields to read. */
export function SettingsForm({ title, about, editOf, children }: SettingsFormProps): ReactNode {
  const save = (entered: Entered): Promise<unknown> =>
    write("settings_edit", editOf(entered), {
      outcome: { said: "Saved. All open tasks are being scored and planned again." },
    });
  return (
    <Section title={title}>
      <p className="muted">{about}</p>
      <div className="card settings">
        <Loaded read={useRead("settings_show", {})}>
          {(settings) =>
            may("settings_edit") ? (
              <Form action="Save" onSubmit={save}>
                {children(settings)}
              </Form>
            ) : (
              <fieldset className="form" disabled>
                {children(settings)}
                <p className="muted">Only an admin can change this.</p>
              </fieldset>
            )
          }
        </Loaded>
      </div>
    </Section>
  );
}
