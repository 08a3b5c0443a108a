import type { Output } from "@muster/schema/operations/index";
import { placeOf } from "@muster/schema/words";
import { Eye, RotateCw, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { write } from "../api/write.ts";
import { IconButton } from "../kit/button.tsx";
import { showDialog } from "../kit/dialog.tsx";
import { confirm } from "../kit/form.tsx";
import { Loaded, Section } from "../kit/layout.tsx";
import { type Column, Table } from "../kit/table.tsx";

type Reject = Output<"reject_list">["items"][number];

function Actions({ reject }: { reject: Reject }): ReactNode {
  const { id, raw } = reject;
  const replay = (): unknown =>
    write("reject_replay", { id }, { outcome: (run) => ({ said: `Replaying as ${run.id}` }) });
  const discard = (): void =>
    confirm(`Erase ${placeOf(reject)}?`, "It cannot be replayed afterwards.", "Erase", () =>
      write("reject_discard", { id }),
    );
  return (
    <>
      <IconButton icon={Eye} label="Show its text" onClick={() => showDialog(placeOf(reject), <pre>{raw}</pre>)} />
      {may("reject_replay") && <IconButton icon={RotateCw} label="Replay" onClick={replay} />}
      {may("reject_discard") && <IconButton icon={Trash2} label="Erase" onClick={discard} />}
    </>
  );
}

const columns: Column<Reject>[] = [
  { heading: "Where", cell: placeOf },
  { heading: "Cause", className: "wide", cell: ({ cause }) => cause },
  { heading: "Run", className: "optional", cell: ({ run_id }) => <span className="id">{run_id}</span> },
  { heading: "Actions", className: "actions", cell: (reject) => <Actions reject={reject} /> },
];

export function Rejects(): ReactNode {
  const read = useRead("reject_list", {});
  return (
    <Section
      title="Set aside"
      aside={read.data?.next_cursor && <span className="muted">The latest {read.data.items.length}</span>}
    >
      <Loaded read={read}>
        {({ items }) => (
          <Table rows={items} columns={columns} keyOf={({ id }) => id} none="Every item could be read." />
        )}
      </Loaded>
    </Section>
  );
}
