import type { Scope } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { write } from "../api/write.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { takeFocus } from "../kit/dialog.tsx";
import { confirm, type Entered, Field, SelectField, showForm } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { Badge } from "../kit/marks.tsx";
import { showSecrets } from "../kit/secret.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { ago } from "../kit/words.ts";

type Token = Output<"token_list">["items"][number];

const scopeWords: Record<Scope, string> = {
  capture: "Capture: only adds work",
  read: "Read: sees all that is shared",
  write: "Write: works the queue",
  admin: "Admin: changes settings too",
};

async function create({ text }: Entered): Promise<unknown> {
  const made = await write("token_create", {
    name: text("name"),
    scope: text("scope") as Scope,
    member: text("member") || undefined,
  });
  if (made) showSecrets(`A token for ${made.member}`, "Copy it now. It is not shown again.", { Token: made.token });
  return made;
}

function showNewToken(): void {
  showForm("Make a token", {
    action: "Make token",
    onSubmit: create,
    children: (
      <>
        <Field ref={takeFocus} label="Name" name="name" placeholder="ci" required />
        <SelectField label="Scope" name="scope" options={Object.entries(scopeWords)} />
        <Field label="Member, if not its name. An unknown one becomes an agent" name="member" />
      </>
    ),
  });
}

function revoke({ id, name, member }: Token): void {
  confirm(`Revoke ${name}?`, `Whatever acts as ${member} with it stops working at once.`, "Revoke", () =>
    write("token_revoke", { id }),
  );
}

const columns: Column<Token>[] = [
  { heading: "Name", className: "wide", cell: ({ name }) => <b>{name}</b> },
  { heading: "Member", cell: ({ member }) => member },
  { heading: "Scope", cell: ({ scope }) => <Badge>{scope}</Badge> },
  { heading: "Made", className: "optional", cell: ({ created_at }) => ago(created_at) },
  {
    heading: "Actions",
    className: "actions",
    cell: (token) => <IconButton icon={Trash2} label={`Revoke ${token.name}`} onClick={() => revoke(token)} />,
  },
];

export function Tokens(): ReactNode {
  return (
    <Section title="Tokens" aside={<Button onClick={showNewToken}>Make a token</Button>}>
      <Loaded read={useRead("token_list", {})}>
        {({ items }) => (
          <Table
            rows={items.filter(({ revoked_at }) => !revoked_at)}
            columns={columns}
            keyOf={({ id }) => id}
            none="No token is in use."
          />
        )}
      </Loaded>
    </Section>
  );
}
