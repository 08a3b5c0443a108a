import { readFileSync } from "node:fs";
import { after, HOUR, MINUTE, type Signal } from "@muster/schema";
import { parse } from "csv-parse/sync";

/** One line of the set. A scene is a few hours in which look-alike problems and chatter come up together. */
interface Row {
  scene: string;
  /** A letter that the tellings of one problem share within their scene; empty for chatter. */
  problem: string;
  kind: keyof typeof CHANNELS;
  minute: string;
  author: string;
  /** Whom the text asks to do the work. */
  owner: string;
  title: string;
  body: string;
}

export interface Telling {
  signal: Signal;
  scene: number;
  problem: string | undefined;
  owner: string | undefined;
}

const CHANNELS = {
  alert: { source: "monitor", kind: "alert", urgency: "medium" },
  "critical alert": { source: "monitor", kind: "alert", urgency: "critical" },
  issue: { source: "tracker", kind: "issue" },
  chat: { source: "chat", kind: "message" },
  reply: { source: "chat", kind: "message" },
  mail: { source: "mail", kind: "email" },
  notes: { source: "notes", kind: "meeting" },
} satisfies Record<string, Partial<Signal>>;

const FIRST_SCENE = "2027-01-04T08:00:00.000Z";
/** Scenes follow each other closely enough for each to be a look-alike of its neighbours. */
const BETWEEN_SCENES = 4 * HOUR;

export function readTellings(file: string): Telling[] {
  const rows = parse<Row>(readFileSync(new URL(file, import.meta.url)), {
    columns: true,
    delimiter: "|",
    quote: false,
  });
  return rows.map((row, line) => {
    const scene = Number(row.scene);
    const answered = rows.findLastIndex((other, before) => before < line && other.kind === "chat");
    const signal: Signal = {
      ...CHANNELS[row.kind],
      id: `line-${line}`,
      title: row.title,
      body: row.body.replaceAll("\\n", "\n"),
      at: after(FIRST_SCENE, scene * BETWEEN_SCENES + Number(row.minute) * MINUTE),
      state: "open",
      author: row.author || undefined,
      to: row.kind === "mail" && row.owner ? [row.owner] : undefined,
      thread: row.kind === "reply" ? `line-${answered}` : undefined,
    };
    return { signal, scene, problem: row.problem ? row.scene + row.problem : undefined, owner: row.owner || undefined };
  });
}
