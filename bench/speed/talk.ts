import { globSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "@muster/schema";
import { meanBy } from "es-toolkit";
import { readLines } from "../../train/labels.ts";
import { line, type Measure, perSecond } from "./measure.ts";

interface Written {
  kind: string;
  title: string;
  messages: [author: string, body: string][];
}

const WRITTEN = join(import.meta.dirname, "../../train/data/written/*.jsonl");
const MESSAGES = 5000;

/** Each text is another, so that no cache helps. Long chats are channels, and the rest threads. */
function talkOf(kind: string): { body: string }[] {
  const conversations = globSync(WRITTEN)
    .sort()
    .flatMap(readLines<Written>);
  const began = Date.now() - MESSAGES * MINUTE;
  const signals = conversations
    .filter((conversation) => conversation.kind === kind)
    .flatMap(({ title, messages }, number) =>
      messages.map(([author, body], at) => ({
        ...{ source: kind, id: `${number}.${at}`, kind: kind === "mail" ? "email" : "message", title, body, author },
        thread: messages.length < 15 ? `${number}.0` : undefined,
      })),
    );
  return signals.slice(0, MESSAGES).map((signal, at) => ({ ...signal, at: new Date(began + at * MINUTE) }));
}

/** Talk through `POST /runs` until all is planned, on a worker that has not loaded the judge yet. */
export const talkRate: Measure = async function* (rig) {
  for (const kind of ["chat", "mail"]) {
    await using muster = await rig.deploy();
    const signals = talkOf(kind);
    const rate = await perSecond(signals.length, () => muster.triage(signals));
    const length = meanBy(signals, ({ body }) => body.length);
    yield line`${signals.length} messages of ${kind}, of ${length} characters each: ${rate} a second; ${muster.memory()}`;
  }
};
