import type { Output } from "@muster/schema/operations/index";
import type { Source } from "@muster/schema/operations/sources";
import { paragraph, sections, table } from "./table.ts";
import { dateAndTime, oneLine, type Style } from "./text.ts";

const STATUS_STYLES: Record<Source["status"], Style> = { new: "dim", ok: "green", waiting: "yellow", failing: "red" };

export function renderAdded({ name, url, secret, setup, every_seconds }: Output<"source_add">): string {
  if (!url) return `Added ${name}. It is read now, and every ${every_seconds} seconds. See: muster source list`;
  const isLocal = /^http:\/\/(?:127\.|localhost|\[::1\])/.test(url);
  return sections(
    [`URL     ${url}`, secret && `Secret  ${secret}  (shown only this once)`].filter(Boolean).join("\n"),
    paragraph(setup, 0),
    isLocal
      ? paragraph("Only this machine reaches that URL. For others, set MUSTER_PUBLIC_URL or add a poller.", 0)
      : "",
  );
}

export function renderSourceList({ items: sources }: Output<"source_list">, zone: string): string {
  const time = (instant: string | null): string => (instant ? dateAndTime(instant, zone) : "never");
  const rows = table(sources, [
    { heading: "NAME", cell: ({ name }) => name, style: () => "cyan" },
    { heading: "TYPE", cell: ({ type }) => type, needs: 90 },
    { heading: "STATUS", cell: ({ status }) => status, style: ({ status }) => STATUS_STYLES[status] },
    { heading: "LAST SUCCESS", cell: ({ last_success_at }) => time(last_success_at) },
    { heading: "REFUSED", cell: ({ refused }) => refused || null },
    { heading: "WHERE", cell: ({ url, settings }) => url ?? Object.values(settings).join(" "), fills: true },
  ]);
  const errors = sources
    .filter(({ status }) => status === "failing" || status === "waiting")
    .map(({ name, last_error, last_error_at, next_poll_at }) => {
      const retry = next_poll_at ? ` (next try: ${time(next_poll_at)})` : "";
      return paragraph(`${name}, ${time(last_error_at)}: ${oneLine(last_error ?? "")}${retry}`, 0);
    });
  return sections(rows, ...errors) || 'No sources yet. "muster source add" lists the types.';
}
