import type { Output } from "@muster/schema/operations/index";
import { Link } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { takeFocus } from "../kit/dialog.tsx";
import { type Entered, Field, SelectField, showForm } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { Avatar, Badge, Bar } from "../kit/marks.tsx";
import { showSecrets } from "../kit/secret.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { hrefOf } from "../shell/route.ts";
import { TaskLink } from "../task/task-marks.tsx";

type Listed = Output<"member_list">["items"][number];

function showLink(name: string, url: string): void {
  showSecrets(`A link for ${name}`, "It signs one browser in, once.", { "Sign-in link": url });
}

async function invite(member: string): Promise<void> {
  const link = await write("sign_in_create", { member });
  if (link) showLink(member, link.url);
}

async function add({ text, list }: Entered): Promise<unknown> {
  const profile = { name: text("name"), kind: text("kind") as Listed["kind"], aliases: list("aliases") };
  const member = await write("member_add", profile);
  if (member?.sign_in_url) showLink(member.name, member.sign_in_url);
  return member;
}

function showNewMember(): void {
  showForm("Add a member", {
    action: "Add",
    onSubmit: add,
    children: (
      <>
        <div className="fields">
          <Field ref={takeFocus} label="Name" name="name" required />
          <SelectField label="Kind" name="kind" options={["person", "agent"]} />
        </div>
        <Field label="Mail addresses, logins and chat ids, with commas between" name="aliases" />
      </>
    ),
  });
}

function Count({ of, colour }: { of: number; colour: string }): ReactNode {
  return <span className={of ? colour : "muted"}>{of || "–"}</span>;
}

export function Members(): ReactNode {
  const read = useRead("member_list", {});
  const underWay = useRead("task_list", { status: "in_progress", limit: 200 }).data?.items ?? [];
  const busiest = Math.max(1, ...(read.data?.items ?? []).map(({ load }) => load.open));
  const columns: (Column<Listed> | false)[] = [
    {
      heading: "Member",
      cell: ({ name, kind, skills }) => (
        <a className="line" href={hrefOf("queue", { assignee: name })} title={skills.join(", ")}>
          <Avatar name={name} />
          <b className="fill">{name}</b>
          {kind === "agent" && <Badge colour="blue">Agent</Badge>}
        </a>
      ),
    },
    {
      heading: "Open",
      cell: ({ load }) => (
        <span className="line load">
          <Bar share={load.open / busiest} /> {load.open}
        </span>
      ),
    },
    { heading: "Urgent", className: "number optional", cell: ({ load }) => <Count of={load.urgent} colour="amber" /> },
    { heading: "Claims", className: "number optional", cell: ({ load }) => <Count of={load.held} colour="" /> },
    { heading: "Failures", className: "number", cell: ({ load }) => <Count of={load.failures} colour="red" /> },
    {
      heading: "Working on",
      className: "wide optional",
      cell: ({ name }) =>
        underWay
          .filter(({ holder, assignee }) => (holder ?? assignee) === name)
          .map(({ id, title }) => <TaskLink key={id} id={id} title={title} />),
    },
    may("member_add") && {
      heading: "Actions",
      className: "actions",
      cell: ({ name, kind }) =>
        kind === "person" && (
          <IconButton icon={Link} label={`Make a sign-in link for ${name}`} onClick={() => invite(name)} />
        ),
    },
  ];
  return (
    <Section
      title="People and agents"
      aside={may("member_add") && <Button onClick={showNewMember}>Add a member</Button>}
    >
      <Loaded read={read}>
        {({ items }) => <Table rows={items} columns={columns} keyOf={({ name }) => name} none="Nobody yet." />}
      </Loaded>
    </Section>
  );
}
