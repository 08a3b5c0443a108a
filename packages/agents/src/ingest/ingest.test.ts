import { expect, test } from "vitest";
import { admit, byIdentity, settle } from "./ingest.ts";
import { enrol, newMember } from "./roster.ts";

const at = (hour) => `2027-01-04T${hour}:00:00.000Z`;
const version = (fields, arrival = {}) =>
  admit(
    { signal: { source: "tracker", id: "1", kind: "issue", title: "Slow", body: "", state: "open", ...fields } },
    { received_at: at(14), added_by: "mina", shared: false, ...arrival },
  );

test("a signal with no time repeats as a duplicate, however much later", () => {
  expect(settle([version({}, { received_at: at(15) })], version({}))).toEqual({ duplicates: 1 });
});

test("of two versions with the same time, the closed one wins in either order", () => {
  const [open, closed] = [version({ at: at(10) }), version({ at: at(10), state: "done" })];
  expect([settle([open, closed]), settle([closed, open])].map(({ latest }) => latest?.signal.state)).toEqual([
    "done",
    "done",
  ]);
});

test("a file with two versions of one thing changes nothing the second time", () => {
  const versions = [version({ body: "first" }), version({ body: "second" })];
  expect(settle(versions, settle(versions).latest)).toEqual({ duplicates: 2 });
});

test("an episode starts when an item is opened or reopened, and not when it is edited", () => {
  const history = [version({ at: at(10) }), version({ at: at(11), body: "More" })];
  expect(settle(history).latest?.started).toBe(at(10));
  const reopened = [...history, version({ at: at(12), state: "done" }), version({ at: at(13) })];
  expect(settle(reopened).latest?.started).toBe(at(13));
});

const FUTURE = "2072-01-04T10:00:00.000Z";

test("a version's time and start are never after its arrival, while its deadline may be", () => {
  const { signal, started } = version({ at: FUTURE, created: FUTURE, due: FUTURE });
  expect([signal.at, started, signal.due]).toEqual([at(14), at(14), FUTURE]);
});

test("a time beyond belief blocks no later version, and lets no earlier one back in", () => {
  const stored = settle([version({ at: at(10) }), version({ at: FUTURE, body: "More" })]).latest;
  expect(settle([version({ at: at(10) })], stored).latest).toBeUndefined();
  expect(settle([version({ at: at(11), state: "done" })], stored).latest?.signal.state).toBe("done");
});

test("a version from the future is known when it comes again, even once its time has passed", () => {
  const ahead = (received_at) => version({ at: at(20) }, { received_at });
  const closed = settle([ahead(at(14)), version({ at: at(15), state: "done" }, { received_at: at(15) })]).latest;
  expect(closed?.signal.state).toBe("done");
  expect(settle([ahead(at(16)), ahead(at(21))], closed).latest).toBeUndefined();
});

test("versions from a clock that runs ahead keep their order", () => {
  const late = version({ at: at(19) }, { received_at: at(15) });
  expect(settle([version({ at: at(20), state: "done" }), late]).latest?.signal.state).toBe("done");
});

test("each member has their own copy of a private mail or a calendar's event", () => {
  for (const fields of [{ private: true }, { kind: "event", personal: true }]) {
    expect(byIdentity([version(fields), version(fields, { added_by: "ravi" })]).size).toBe(2);
  }
});

test("a private event is kept as busy time only", () => {
  const { signal } = version({ kind: "event", private: true, title: "Dentist", body: "Root canal", start: at(14) });
  expect(signal).toMatchObject({ title: "Busy", body: "", start: at(14) });
});

test("a profile adds to the member who shares an alias with it, and enrolling it again changes nothing", () => {
  const mina = { ...newMember("mina"), aliases: ["mina@example.com"] };
  const profiles = [
    { name: "m.okafor", aliases: ["Mina@example.com"], manager: "u2" },
    { name: "ravi", aliases: ["u2"] },
  ];
  const enrolled = enrol([mina], profiles);
  expect(enrolled).toMatchObject([
    { name: "mina", aliases: ["mina@example.com", "m.okafor"], manager: "ravi" },
    { name: "ravi" },
  ]);
  expect(enrol(enrolled, profiles)).toEqual([]);
});
