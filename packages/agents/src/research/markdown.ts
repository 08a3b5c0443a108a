import { type Due, isWholeDay, type Origin } from "@muster/schema";
import { quote } from "shlex";
import { Temporal } from "temporal-polyfill";

/** Someone's words on one line, as Markdown that shows them and does nothing else. */
export function literal(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*[\]<~]|&(?=#?\w{1,30};)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}

/** As the team's clocks show it. */
export function wallTime(time: Due, zone: string): string {
  if (isWholeDay(time)) return time;
  return Temporal.Instant.from(time)
    .toZonedDateTimeISO(zone)
    .toPlainDateTime()
    .toString()
    .slice(0, 16)
    .replace("T", " ");
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

export function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}

/** The numbers of the findings that a text cites. */
export function citedIn(text: string): number[] {
  return [...new Set([...text.matchAll(/(?<!\\)\[(\d{1,3})\]/g)].map(([, number]) => Number(number)))];
}

/** How to read a source in full. */
function whereToOpen({ url, task_id, signal }: Origin): string[] {
  const command = signal && `muster why --signal ${quote(signal.id)} --source ${quote(signal.source)}`;
  return [url ?? command, task_id && `muster show ${task_id}`].filter((way) => way !== null);
}

export function sourceList(citations: (Origin & { number: number })[]): string {
  const lines = citations.map((citation) => {
    const ways = whereToOpen(citation).join(" · ") || "attached";
    return `[${citation.number}] ${literal(citation.title)} · ${literal(ways)}`;
  });
  return lines.length ? `Sources:\n\n${bullets(lines)}` : "";
}
