import type { Task } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import { Merge, Plus, Split, X } from "lucide-react";
import type { ReactNode } from "react";
import { may } from "../api/session.ts";
import { changed, write } from "../api/write.ts";
import { IconButton } from "../kit/button.tsx";
import { Section } from "../kit/layout.tsx";
import { merge } from "./edits.ts";
import { pickPrerequisite } from "./pickers.tsx";
import { StatusIcon, TaskLink } from "./task-marks.tsx";

type Link = Task["links"][number];

/** Below this score, fewer than one entry in 500 is a duplicate. */
const RELATED = 0.15;

const linkWords: Record<Link["kind"], Record<Link["direction"], string>> = {
  depends: { to: "Waits for", from: "Blocks" },
  related: { to: "Related", from: "Related" },
  episode: { to: "Earlier", from: "Later" },
  discovered_from: { to: "Found in", from: "Led to" },
  apart: { to: "Not the same", from: "Not the same" },
};

function Relation({ name, children, action }: { name: string; children: ReactNode; action: ReactNode }): ReactNode {
  return (
    <li>
      <span className="muted">{name}</span>
      {children}
      {may("task_edit") && action}
    </li>
  );
}

export function Relations({ task }: { task: Output<"task_why"> }): ReactNode {
  const stopWaiting = ({ id, direction }: Link): unknown => {
    const pair = direction === "to" ? { id: task.id, on: id } : { id, on: task.id };
    return write(
      "task_depend",
      { ...pair, remove: true },
      { outcome: changed(`${pair.id} no longer waits for ${pair.on}`) },
    );
  };
  const bringBack = (id: string): unknown => write("task_unmerge", { id }, { outcome: changed(`${id} is back`) });
  const add = may("task_depend") && (
    <IconButton icon={Plus} label="Add a prerequisite" onClick={() => pickPrerequisite(task)} />
  );
  return (
    <Section title="Dependencies and links" aside={add}>
      <ul className="relations">
        {task.links.map((link) => (
          <Relation
            key={link.id + link.kind + link.direction}
            name={linkWords[link.kind][link.direction]}
            action={
              link.kind === "depends" && (
                <IconButton icon={X} label="Remove the dependency" onClick={() => stopWaiting(link)} />
              )
            }
          >
            <TaskLink id={link.id} title={link.title}>
              <StatusIcon status={link.status} />
            </TaskLink>
          </Relation>
        ))}
        {task.similar
          .filter(({ score }) => score >= RELATED)
          .map(({ id, title, likely }) => (
            <Relation
              key={id}
              name={likely ? "Duplicate?" : "Similar"}
              action={<IconButton icon={Merge} label={`Merge into ${id}`} onClick={() => merge(task.id, id)} />}
            >
              <TaskLink id={id} title={title} />
            </Relation>
          ))}
        {task.merges.map(({ id, title, reason }) => (
          <Relation
            key={id}
            name="Merged in"
            action={<IconButton icon={Split} label={`Bring ${id} back`} onClick={() => bringBack(id)} />}
          >
            <span className="fill" title={reason}>
              <span className="id">{id}</span> {title ?? reason}
            </span>
          </Relation>
        ))}
      </ul>
    </Section>
  );
}
