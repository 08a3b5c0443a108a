import { messageOf } from "@muster/schema";
import type { ReactNode } from "react";
import { me, signOut } from "../api/session.ts";
import { Button } from "../kit/button.tsx";
import { SelectField } from "../kit/form.tsx";
import { Section } from "../kit/layout.tsx";
import { complain } from "../kit/toasts.tsx";
import { inWords } from "../kit/words.ts";
import { currentTheme, setTheme, themes } from "../shell/theme.ts";

export function Account(): ReactNode {
  const { name, scope, zone } = me();
  return (
    <Section title="This browser">
      <p className="muted">
        Signed in as {name}, with {scope} access. Times are in {zone}.
      </p>
      <div className="card settings form">
        <SelectField
          label="Theme"
          defaultValue={currentTheme()}
          options={themes.map((theme) => [theme, inWords(theme)])}
          onChange={({ target }) => setTheme(target.value)}
        />
        <Button onClick={() => signOut().catch((error) => complain(messageOf(error)))}>Sign out</Button>
      </div>
    </Section>
  );
}
