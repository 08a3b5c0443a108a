import type { Client } from "@muster/schema/client";
import type { Input } from "@muster/schema/operations/index";

export async function add(as: Client, title: string, fields: Input<"task_add"> = {}) {
  return (await as("task_add", { title, ...fields })).id;
}

export function ids({ items }: { items: { id: string }[] }) {
  return items.map(({ id }) => id);
}

/** A private mail that asks its reader for something. */
export function mail(id: string, body: string, fields: object = {}) {
  const people = { author: "dana@example.com", to: ["mina"] };
  return {
    source: "mail",
    id,
    kind: "email",
    title: "A request",
    body,
    at: "2027-01-04T08:00:00Z",
    private: true,
    ...people,
    ...fields,
  };
}
