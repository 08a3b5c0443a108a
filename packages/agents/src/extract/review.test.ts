import { mailText } from "@muster/sources/mail/new-text";
import { expect, test } from "vitest";
import { chat, hour, issue, mail } from "../fuse/fuse.fixture.ts";
import { extract } from "./extract.ts";
import { checkMention, passagesOf, withMentions } from "./review.ts";

const context = { zone: "UTC", now: hour(1), mailText };
const said = (quote: string, fields = {}) =>
  ({ quote, role: "request", title: quote, assignee: null, deadline: null, ...fields }) as const;
const reviewed = (signal, ...mentions) =>
  withMentions(
    extract(signal, context),
    mentions.flatMap((mention) => checkMention(mention, signal, mailText).accepted ?? []),
    signal,
    context,
  );
const read = (signal) => passagesOf(signal, extract(signal, context), context);

test("a model reads mail, but of chat only what the rules are unsure of, and nothing old or automatic", () => {
  expect(read(mail("1", "The quarterly numbers are in."))).toHaveLength(1);
  expect(read(chat("2", "Kann jemand den Drucker ansehen?"))).toHaveLength(1);
  expect(read(chat("3", "@mina could you renew the TLS certificate by Friday?"))).toEqual([]);
  expect(read(chat("4", "Lunch was great"))).toEqual([]);
  expect(read(issue("5", "Export is slow"))).toEqual([]);
  expect(read(mail("6", "Please renew the lease.", { at: hour(-24 * 20) }))).toEqual([]);
  expect(read(mail("7", "Please renew your plan.", { automated: true }))).toEqual([]);
});

test("a long meeting is read whole, in passages", () => {
  const body = Array.from({ length: 400 }, (_, line) => `Line ${line} of the minutes.`).join("\n");
  const passages = read(mail("1", body, { kind: "meeting" }));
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

test("what a model finds has a computed confidence, waits for a yes and is never critical", () => {
  const body = "Den Vertrag erneuert Ravi, deadline: tomorrow.";
  const signal = mail("1", body, { urgency: "critical" });
  expect(reviewed(signal, said(body, { assignee: "Ravi", deadline: "tomorrow" })).at(-1)).toMatchObject({
    ...{ assignee: "Ravi", due: "2027-03-02", confidence: 0.84 },
    ...{ starts_in: "triage", urgency: "high", made_by: "model" },
  });
});

test("a model neither drops nor repeats what the rules found", () => {
  const signal = mail("1", "Checkout is down for all customers. Nobody can pay since noon.");
  const again = [said("Checkout is down"), said("Nobody can pay since noon.", { role: "report" })];
  expect(reviewed(signal)).toEqual(extract(signal, context));
  expect(reviewed(signal, ...again)).toEqual(extract(signal, context));
});
