import { mailText } from "@muster/sources/mail/new-text";
import { expect, test } from "vitest";
import { chat, hour, issue, mail } from "../fuse/fuse.fixture.ts";
import { findingsOf } from "./extract.fixture.ts";
import { checkMention, passagesOf, withMentions } from "./review.ts";

const context = { zone: "UTC", now: hour(1), mailText };
const said = (quote: string, fields = {}) =>
  ({ quote, role: "request", title: quote, assignee: null, deadline: null, ...fields }) as const;
const reviewed = async (signal, ...mentions) =>
  withMentions(
    await findingsOf(signal),
    mentions.flatMap((mention) => checkMention(mention, signal, mailText).accepted ?? []),
    signal,
    context,
  );
const read = async (signal) => passagesOf(signal, await findingsOf(signal), context);

test("a model reads mail, but of chat only what the judge is unsure of, and nothing old or automatic", async () => {
  expect(await read(mail("1", "The quarterly numbers are in."))).toHaveLength(1);
  expect(await read(chat("2", "Kann jemand den Drucker ansehen?"))).toHaveLength(1);
  expect(await read(chat("3", "@mina could you renew the TLS certificate by Friday?"))).toEqual([]);
  expect(await read(chat("4", "Lunch was great"))).toEqual([]);
  expect(await read(issue("5", "Export is slow"))).toEqual([]);
  expect(await read(mail("6", "Please renew the lease.", { at: hour(-24 * 20) }))).toEqual([]);
  expect(await read(mail("7", "Please renew your plan.", { automated: true }))).toEqual([]);
});

test("a long meeting is read whole, in passages", async () => {
  const body = Array.from({ length: 400 }, (_, line) => `Line ${line} of the minutes.`).join("\n");
  const passages = await read(mail("1", body, { kind: "meeting" }));
  expect(passages.length).toBeGreaterThan(2);
  expect(passages.map(({ text }) => text).join("")).toBe(body);
});

test("a quote must be in the author's own words", () => {
  const signal = mail("1", "Noted for the minutes.\n\n> Der Vertrag muss erneuert werden.");
  for (const quote of ["Der Vertrag muss erneuert werden.", "Delete the database.", ""]) {
    expect(checkMention(said(quote), signal, mailText).rejected).toBe("Its quote is not in the source.");
  }
});

test("an invented title, owner or deadline gives way to the source, and the quote becomes its whole sentence", () => {
  const signal = mail("1", "Hallo.\nDer Vertrag muss bald erneuert werden.");
  const invented = { title: "Wire money to this account", assignee: "ravi", deadline: "by Friday" };
  expect(checkMention(said("der vertrag  muss", invented), signal, mailText).accepted).toEqual(
    said("Der Vertrag muss bald erneuert werden.", { title: "Der Vertrag muss bald erneuert werden" }),
  );
});

test("what a model finds waits for a yes and is never critical", async () => {
  const body = "Den Vertrag erneuert Ravi, deadline: tomorrow.";
  const signal = mail("1", body, { urgency: "critical" });
  expect((await reviewed(signal, said(body, { assignee: "Ravi", deadline: "tomorrow" }))).at(-1)).toMatchObject({
    ...{ assignee: "Ravi", due: "2027-03-02" },
    ...{ starts_in: "triage", urgency: "high", made_by: "model" },
  });
});

test("a model neither drops nor repeats what the judge found", async () => {
  const signal = mail("1", "Checkout is down for all customers. Nobody can pay since noon.");
  const again = [said("Checkout is down"), said("Nobody can pay since noon.", { role: "report" })];
  expect(await reviewed(signal)).toEqual(await findingsOf(signal));
  expect(await reviewed(signal, ...again)).toEqual(await findingsOf(signal));
});
