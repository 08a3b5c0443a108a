import type { Output } from "@muster/schema/operations/index";
import { table } from "./table.ts";
import { dateAndTime } from "./text.ts";

const COLOURS = { ok: "green", failing: "red", paused: "yellow" } as const;

export function renderWebhooks({ items: webhooks }: Output<"webhook_list">): string {
  if (!webhooks.length) return "No webhooks.";
  return table(
    webhooks,
    [
      { heading: "NAME", cell: ({ name }) => name, style: () => "cyan" },
      { heading: "HOST", cell: ({ host }) => host, fills: true },
      { heading: "FORMAT", cell: ({ format }) => format },
      { heading: "TYPES", cell: ({ types }) => types.join(", "), most: 30 },
      { heading: "STATE", cell: ({ state }) => state, style: ({ state }) => COLOURS[state] },
      { heading: "WAITING", cell: ({ waiting }) => waiting },
    ],
    ({ error }) => error ?? "",
  );
}

export function renderAttempts({ items: attempts }: Output<"webhook_log">, zone: string): string {
  if (!attempts.length) return "Nothing has been sent yet.";
  return table(attempts, [
    { heading: "POSITION", cell: ({ position }) => position, style: () => "cyan" },
    { heading: "AT", cell: ({ at }) => dateAndTime(at, zone) },
    { heading: "TYPE", cell: ({ type }) => type },
    { heading: "MS", cell: ({ ms }) => ms },
    {
      heading: "RESULT",
      cell: ({ error }) => error ?? "Delivered",
      style: ({ error }) => (error ? "red" : "green"),
      fills: true,
    },
  ]);
}
