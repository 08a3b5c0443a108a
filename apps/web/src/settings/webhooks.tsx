import type { Webhook } from "@muster/schema/operations/webhooks";
import { RotateCw, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { write } from "../api/write.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { takeFocus } from "../kit/dialog.tsx";
import { confirm, type Entered, Field, showForm } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { Badge, type Colour } from "../kit/marks.tsx";
import { showSecrets } from "../kit/secret.tsx";
import { type Column, Table } from "../kit/table.tsx";

const states: Record<Webhook["state"], [string, Colour]> = {
  ok: ["Healthy", "green"],
  failing: ["Failing", "red"],
  paused: ["Paused", "amber"],
};

async function add({ text, list }: Entered): Promise<unknown> {
  const types = list("types");
  const webhook = await write("webhook_add", {
    name: text("name"),
    url: text("url"),
    types: types.length ? types : undefined,
  });
  if (webhook?.secret) {
    showSecrets(`${webhook.name} is added`, "Its requests are signed as Standard Webhooks.", {
      "Signing secret (shown once)": webhook.secret,
    });
  }
  return webhook;
}

function showNewWebhook(): void {
  showForm("Add a webhook", {
    action: "Add webhook",
    onSubmit: add,
    children: (
      <>
        <Field ref={takeFocus} label="Name" name="name" required />
        <Field label="Address, or a Slack incoming webhook" name="url" type="url" required />
        <Field
          label="Event types, with commas between; all if empty"
          name="types"
          placeholder="task.done, approval.*"
        />
      </>
    ),
  });
}

function Actions({ webhook: { name, state } }: { webhook: Webhook }): ReactNode {
  const remove = (): void =>
    confirm(`Remove ${name}?`, "Its log goes with it.", "Remove", () => write("webhook_remove", { name }));
  return (
    <>
      {state !== "ok" && (
        <IconButton icon={RotateCw} label={`Try ${name} now`} onClick={() => write("webhook_replay", { name })} />
      )}
      <IconButton icon={Trash2} label={`Remove ${name}`} onClick={remove} />
    </>
  );
}

const columns: Column<Webhook>[] = [
  { heading: "Name", cell: ({ name }) => <b>{name}</b> },
  {
    heading: "Sends",
    className: "wide",
    cell: ({ host, types, error }) => (
      <>
        {types.join(", ").replace(/^\*$/, "All events")} to {host}
        {error && <p className="red small">{error}</p>}
      </>
    ),
  },
  { heading: "State", cell: ({ state }) => <Badge colour={states[state][1]}>{states[state][0]}</Badge> },
  { heading: "Waiting", className: "number optional", cell: ({ waiting }) => waiting },
  { heading: "Actions", className: "actions", cell: (webhook) => <Actions webhook={webhook} /> },
];

export function WebhookHealth(): ReactNode {
  return (
    <Section title="Outgoing webhooks" aside={<Button onClick={showNewWebhook}>Add a webhook</Button>}>
      <Loaded read={useRead("webhook_list", {}, { every: 10_000 })}>
        {({ items }) => (
          <Table
            rows={items}
            columns={columns}
            keyOf={({ name }) => name}
            none="No webhook is set. One tells Slack or your own tools what happens here."
          />
        )}
      </Loaded>
    </Section>
  );
}
