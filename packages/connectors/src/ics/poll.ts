import { hash } from "node:crypto";
import { MusterError, type Reading } from "@muster/schema";
import { readWithShapes, splitBytes } from "@muster/sources";
import { pick } from "es-toolkit";
import { readAddress, request, splitLogin } from "../http.ts";
import { type Page, type Part, type Poll, removalPart, type Stub, signalPart } from "../poller.ts";

/** What the calendar last held, by the digest of each event. One that could not be read has no remains. */
type Cursor = Record<string, Stub | null>;
type Ics = Poll<object, Cursor>;

/**
 * A calendar comes whole each time, with stamps that change when nothing has and stay when something has. So it is
 * compared with the last one here, and an event that differs takes the time of this poll.
 */
export async function* pollIcs(poll: Ics): AsyncGenerator<Page<Cursor>> {
  const { name, cursor: before = {}, now } = poll;
  const cursor: Cursor = {};
  const parts: Part[] = [];
  const note = (content: unknown, remains: Stub | null, part: Part): void => {
    const digest = hash("sha1", JSON.stringify(content), "base64url");
    if (!(digest in before || digest in cursor)) parts.push(part);
    cursor[digest] = remains;
  };
  for await (const { signals, rejects } of readCalendar(poll)) {
    for (const { signal } of signals) {
      const remains = pick(signal, ["source", "id", "kind", "title", "private", "personal"]);
      note({ ...signal, at: null }, remains, signalPart({ ...signal, at: now }));
    }
    for (const { raw, cause } of rejects) {
      const lasting = Buffer.from(raw)
        .toString()
        .replace(/^DTSTAMP.*/m, "");
      note(lasting, null, { name, bytes: raw, hints: { refused: cause }, records: 1 });
    }
  }
  const ids = new Set(Object.values(cursor).map((remains) => remains?.id));
  const gone = Object.values(before).flatMap((remains) =>
    remains && !ids.has(remains.id) ? removalPart(remains, now) : [],
  );
  yield { parts: [...gone, ...parts], cursor };
}

async function* readCalendar(poll: Ics): AsyncGenerator<Reading> {
  const { address, login } = splitLogin(readAddress(poll.secret));
  const { bytes } = await request({ url: address, credentials: login, signal: poll.signal }, address);
  // A sign-in page, or a calendar that is cut short, must not pass for one whose events were removed.
  if (!/END:VCALENDAR\s*$/i.test(bytes.subarray(-1000).toString())) {
    throw new MusterError("unavailable", "The address gives no whole calendar. Check that it is still published.");
  }
  for await (const part of splitBytes(poll.name, bytes)) yield await readWithShapes(part, poll.zone, []);
}
