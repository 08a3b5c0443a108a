import { after, MusterError, messageOf } from "@muster/schema";
import { limits } from "@muster/sources";
import { chunk } from "es-toolkit";
import { ImapFlow } from "imapflow";
import { isLoopback } from "../http.ts";
import { LOOK_BACK, type Page, type Part, type Poll } from "../poller.ts";

interface Cursor {
  /** The mailbox's UIDVALIDITY. When it changes, `uid` means nothing. */
  validity: string;
  uid: number;
  /** Set until the mailbox has been read once. */
  since?: string;
}

type Imap = Poll<{ host: string; port: string; user: string; mailbox: string }, Cursor>;

const TLS_PORT = 993;

export async function* pollImap(poll: Imap): AsyncGenerator<Page<Cursor>> {
  const { settings, secret, signal } = poll;
  const { host, user } = settings;
  const port = Number(settings.port);

  const client = new ImapFlow({
    ...{ host, port, auth: { user, pass: secret }, logger: false, disableAutoIdle: true },
    // Left to itself, the library would log in without TLS where a server, or someone in between, offers none.
    ...(port === TLS_PORT ? { secure: true } : { secure: false, doSTARTTLS: !isLoopback(host) }),
  });
  // The command under way fails with the same error.
  client.on("error", () => {});
  const close = (): void => client.close();
  signal.addEventListener("abort", close);
  try {
    await client.connect();
    for await (const page of readMailbox(client, poll)) yield { ...page, alias: user.includes("@") ? user : undefined };
    await client.logout();
  } catch (error) {
    const { responseText = messageOf(error) } = error as { responseText?: string };
    throw new MusterError("unavailable", `${host} cannot be read: ${responseText}`);
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

async function* readMailbox(client: ImapFlow, { settings, cursor: stored, now }: Imap): AsyncGenerator<Page<Cursor>> {
  const { uidValidity, uidNext, exists } = await client.mailboxOpen(settings.mailbox, { readOnly: true });
  const validity = String(uidValidity);
  const cursor = stored?.validity === validity ? stored : { validity, uid: 0, since: after(now, -LOOK_BACK) };
  const { since } = cursor;
  const found = exists
    ? await client.search({ uid: `${cursor.uid + 1}:*`, ...(since && { since }) }, { uid: true })
    : [];
  if (!found) throw new Error("it refused the search");
  // A range that ends in * always holds the last message.
  const uids = found.filter((uid) => uid > cursor.uid).sort((a, b) => a - b);
  for await (const batch of inBatches(client, uids)) {
    const parts = await fetchParts(client, settings.mailbox, batch);
    yield { parts, cursor: { ...cursor, uid: Math.max(...batch) }, imported: Boolean(since) };
  }
  yield { parts: [], cursor: { validity, uid: Math.max(cursor.uid, uids.at(-1) ?? 0, (uidNext || 1) - 1) } };
}

async function* inBatches(client: ImapFlow, uids: number[]): AsyncGenerator<number[]> {
  for (const some of chunk(uids, limits.partRecords)) {
    const sized = await client.fetchAll(some, { size: true }, { uid: true });
    let batch = { uids: [] as number[], bytes: 0 };
    for (const { uid, size = 0 } of sized.sort((a, b) => a.uid - b.uid)) {
      if (batch.bytes && batch.bytes + size > limits.partBytes) {
        yield batch.uids;
        batch = { uids: [], bytes: 0 };
      }
      batch.uids.push(uid);
      batch.bytes += size;
    }
    if (batch.uids.length) yield batch.uids;
  }
}

/** Of a mail that is too large to read whole, the start usually has the text. */
async function fetchParts(client: ImapFlow, mailbox: string, uids: number[]): Promise<Part[]> {
  const messages = await client.fetchAll(uids, { source: { start: 0, maxLength: limits.recordBytes } }, { uid: true });
  return messages.flatMap(({ uid, source }) =>
    source ? { name: `${mailbox}/${uid}`, bytes: source, hints: { format: "mail" }, records: 1 } : [],
  );
}
