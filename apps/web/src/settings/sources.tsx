import type { Source } from "@muster/schema/operations/sources";
import { sourceTypes } from "@muster/schema/source-types";
import { counted } from "@muster/schema/words";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { confirm } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { Badge, type Colour } from "../kit/marks.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { ago } from "../kit/words.ts";
import { showNewSource } from "./new-source.tsx";

const states: Record<Source["status"], [string, Colour?]> = {
  new: ["Not heard yet"],
  ok: ["Healthy", "green"],
  waiting: ["Rate limited", "amber"],
  failing: ["Failing", "red"],
};

function remove({ name }: Source): void {
  confirm(`Remove ${name}?`, "Its credential is erased. Its signals and tasks stay.", "Remove", () =>
    write("source_remove", { name }),
  );
}

function Details({ source: { type, url, status, last_error, refused } }: { source: Source }): ReactNode {
  return (
    <>
      {sourceTypes[type].title}
      {url && <p className="muted small">{url}</p>}
      {status !== "ok" && last_error && <p className="red small">{last_error}</p>}
      {refused > 0 && <p className="amber small">{counted(refused, "request")} with a wrong signature</p>}
    </>
  );
}

export function SourceHealth(): ReactNode {
  const columns: (Column<Source> | false)[] = [
    { heading: "Name", cell: ({ name }) => <b>{name}</b> },
    { heading: "Source", className: "wide", cell: (source) => <Details source={source} /> },
    { heading: "State", cell: ({ status }) => <Badge colour={states[status][1]}>{states[status][0]}</Badge> },
    {
      heading: "Last heard",
      className: "optional",
      cell: ({ last_success_at }) => (last_success_at ? ago(last_success_at) : "Never"),
    },
    may("source_remove") && {
      heading: "Actions",
      className: "actions",
      cell: (source) => <IconButton icon={Trash2} label={`Remove ${source.name}`} onClick={() => remove(source)} />,
    },
  ];
  return (
    <Section title="Sources" aside={may("source_add") && <Button onClick={showNewSource}>Add a source</Button>}>
      <Loaded read={useRead("source_list", {}, { every: 10_000 })}>
        {({ items }) => (
          <Table
            rows={items}
            columns={columns}
            keyOf={({ name }) => name}
            none="No source is connected. One brings issues, alerts, mail or chat in as they happen."
          />
        )}
      </Loaded>
    </Section>
  );
}
