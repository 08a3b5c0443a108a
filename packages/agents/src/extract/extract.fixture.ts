import type { Candidate, Finding, Judge, Signal } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { isTalk, type Talk } from "./conversations.ts";
import { extractItem, extractTalk } from "./extract.ts";
import { scripted } from "./judge.fixture.ts";
import type { ExtractOptions, Message } from "./parts.ts";

/** A Tuesday, 11:00 in Berlin. */
export const SENT = "2027-01-05T10:00:00.000Z";

type Fields = Partial<Signal> | Partial<Signal>[];
type Options = Partial<ExtractOptions> & { judge?: Judge; earlier?: Finding[] };

/** The findings of one signal, or of the messages of one thread. `earlier` are those of the first. */
export async function findingsOf(fields: Fields, options: Options = {}): Promise<Candidate[]> {
  const { judge = scripted(), earlier, zone = "Europe/Berlin", since } = options;
  const talk = [fields].flat().map((own, number): Message => {
    const signal: Signal = {
      ...{ source: "chat", id: String(number), kind: "message", title: "", body: "", at: SENT, state: "open" },
      ...{ author: "dana", thread: number > 0 ? "0" : undefined, ...own },
    };
    return { signal, number, owner: null, started: signal.at, received_at: SENT, earlier: number ? [] : earlier };
  }) as Talk<Message>;
  if (!isTalk(talk[0].signal)) return extractItem(talk[0], zone);
  return (await extractTalk(talk, { zone, since, mailText }, judge)).flat();
}

/** The findings that would make a task. */
export async function workIn(fields: Fields, options?: Options): Promise<Candidate[]> {
  return (await findingsOf(fields, options)).filter(({ role, dropped }) => role !== "remark" && !dropped);
}
