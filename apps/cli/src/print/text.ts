import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Plain unless the stream is a terminal and `NO_COLOR` is unset. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return styleText(style, text, { stream });
}

/** Text from a source, with whatever could steer a terminal or reverse the line replaced. */
export function inert(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function oneLine(text: string): string {
  return inert(text).replace(/\s+/g, " ").trim();
}

/** Off a terminal, nothing is cut or wrapped. */
export function screenWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

export function timeOfDay(instant: string, timeZone: string): string {
  return new Date(instant).toLocaleTimeString("en-GB", { timeZone, hour: "2-digit", minute: "2-digit" });
}

/** A date as it is, and a time in the reader's zone. */
export function dateAndTime(time: string, timeZone: string): string {
  if (!time.includes("T")) return time;
  return `${new Date(time).toLocaleDateString("sv-SE", { timeZone })} ${timeOfDay(time, timeZone)}`;
}
