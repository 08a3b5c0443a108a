import { MINUTE } from "@muster/schema";
import { range } from "es-toolkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { eml, MARKER, showing, startWatchedTeam } from "./support/markers.ts";
import { eventually, issue } from "./support/muster.ts";

const WORK = [
  "send the contract to legal",
  "book the venue for the offsite",
  "renew the certificate",
  "pay the invoice",
];
/** Some requests have the marker, and all have it nearby. */
const request = (n: number) =>
  `Could you please ${WORK[n % WORK.length]}${n % 3 ? "" : ` for ${MARKER}`} by Friday?\n\nThe weather was fine.\n\nWe stayed in ${MARKER}.`;
const file = (name: string, text: string) => ({ files: [{ name: `${MARKER}-${name}`, content: btoa(text) }] });
const event = (n: number, more = "") =>
  `BEGIN:VEVENT\nUID:${MARKER}-${n % 3}\nSUMMARY:${MARKER} talk ${n}\nLOCATION:${MARKER}\nDTSTART:20270104T1${n % 7}0000Z\nDURATION:PT30M\nATTENDEE:mailto:mina\nATTENDEE:mailto:ravi\n${more}END:VEVENT\n`;
const slack = (n: number, fields: object) =>
  JSON.stringify({
    type: "event_callback",
    event: { channel: `G${MARKER}`, user: "dana", ts: `179905${1000 + n}.000100`, text: request(n), ...fields },
  });
const own = (n: number, at: string, fields: object) => ({
  signals: [
    {
      source: "desk",
      id: `${MARKER}-${fields.kind}-${n % 2}`,
      private: true,
      author: "dana",
      at,
      url: `https://${MARKER}.example/${n % 2}`,
      labels: [MARKER],
      ...fields,
    },
  ],
});

/** Every kind of private input. An id comes again, so that some are later versions of what was shared. */
const INPUTS: ((n: number, at: string) => object)[] = [
  (n) => ({ files: [eml(`${n}`, request(n))] }),
  (n) =>
    file(
      "box.mbox",
      `From x\nFrom: dana@example.com\nTo: ravi@example.com\nSubject: ${MARKER}\nMessage-ID: <${n % 2}@${MARKER}>\n\n${request(n)}\n`,
    ),
  (n) => file("draft.eml", `To: ravi@example.com\nSubject: ${MARKER}\n\n${request(n)}\n`),
  (n) =>
    file(
      "saved.txt",
      `From: Dana\nSent: 4 January 2027 08:00\nTo: Ravi\nSubject: ${MARKER}\n\nAbout SHOP-1: ${request(n)}\n`,
    ),
  (n) =>
    file(
      "invite.eml",
      `From: dana@example.com\nSubject: ${MARKER}\nContent-Type: text/calendar\n\nBEGIN:VCALENDAR\n${event(n)}END:VCALENDAR\n`,
    ),
  (n) =>
    file(
      "work.ics",
      `BEGIN:VCALENDAR\nX-WR-CALNAME:${MARKER}\n${event(n, `RRULE:FREQ=SECONDLY\n`)}BEGIN:VEVENT\nSUMMARY:${MARKER}\nEND:VEVENT\nEND:VCALENDAR\n`,
    ),
  (n) =>
    file(
      "todo.ics",
      `BEGIN:VCALENDAR\nBEGIN:VTODO\nUID:${MARKER}\nSUMMARY:${WORK[n % WORK.length]}\nDESCRIPTION:${n % 2 ? MARKER : ""}\nEND:VTODO\nEND:VCALENDAR\n`,
    ),
  (n) => file("direct.json", slack(n, { type: "message", channel_type: "im" })),
  (n) => file("mention.json", slack(n, { type: "app_mention" })),
  (n, at) => own(n, at, { kind: "message", to: ["ravi"], body: request(n) }),
  (n, at) =>
    own(n, at, {
      kind: "issue",
      title: `${WORK[n % WORK.length]} ${n % 3 ? "" : MARKER}`,
      state: n % 4 ? "blocked" : "done",
      waiting_on: MARKER,
      assignee: MARKER,
      urgency: MARKER,
    }),
  (n, at) =>
    own(n, at, {
      kind: "alert",
      title: `Checkout is down ${n % 2 ? MARKER : ""}`,
      urgency: "critical",
      group: MARKER,
      state: n % 4 ? "open" : "done",
    }),
  () => file("broken.json", `[{"source": "${MARKER}", "kind": "${MARKER}"}]`),
  () => file("empty.mbox", ""),
];

const hasMarker = (value: unknown) => JSON.stringify(value).toLowerCase().includes(MARKER);

/** What Ravi, whose input it is, and Mina do. Any of it may be refused. */
function stepsOf(muster, ravi) {
  const { api, settled, runtime } = muster;
  const send = (n: number, kind = n) => ravi("run_start", INPUTS[kind % INPUTS.length](n, runtime.now()));
  const pick = async (n: number, isPrivate: boolean) => {
    const tasks = (await muster.tasks(ravi))
      .filter((task) => task.private === isPrivate)
      .sort((a, b) => a.id.localeCompare(b.id));
    return tasks[n % tasks.length]?.id ?? "MU-9999";
  };
  return {
    send,
    edit: async (n) =>
      ravi("task_edit", {
        id: await pick(n, true),
        title: `${MARKER} ${n}`,
        description: MARKER,
        assignee: "ravi",
        status: "todo",
      }),
    comment: async (n) => ravi("task_comment", { id: await pick(n, true), text: n % 2 ? MARKER : "Soon" }),
    research: () => ravi("research_start", { question: `What about the ${MARKER} contract?` }),
    plan: () => ravi("plan_show", { date: "today" }),
    done: async (n) => ravi("task_done", { id: await pick(n, n % 2 === 0) }),
    mergePrivate: async (n) => ravi("task_merge", { id: await pick(n, true), into: await pick(n + 1, true) }),
    mergeIntoShared: async (n) => ravi("task_merge", { id: await pick(n, true), into: await pick(n, false) }),
    mergeShared: async (n) => api("task_merge", { id: await pick(n, false), into: await pick(n + 1, false) }),
    unmerge: async (n) => (n % 2 ? ravi : api)("task_unmerge", { id: await pick(n, false) }),
    undo: (n) => (n % 2 ? ravi : api)("undo", {}),
    sameWork: (n) => api("run_start", { signals: [issue(n + 2, { title: WORK[n % WORK.length], at: runtime.now() })] }),
    async cancel(n) {
      const { id } = await send(n);
      await ravi("run_cancel", { id }).catch(String);
      await api("run_retry", { id });
    },
    /** Ravi reads what he is about to share, and takes the marker out of it. */
    async share(n) {
      await settled();
      const id = await pick(n, true);
      const { title, description, comments, signals } = await ravi("task_show", { id });
      if (hasMarker([comments, signals.map(({ author }) => author)])) return;
      if (hasMarker([title, description])) await ravi("task_edit", { id, title: `Task ${n}`, description: "See me" });
      return ravi("task_share", { id });
    },
  };
}

const NAMES = [
  "send",
  "send",
  "send",
  "share",
  "share",
  "share",
  "edit",
  "comment",
  "research",
  "plan",
  "done",
  "mergePrivate",
  "mergeIntoShared",
  "mergeShared",
  "unmerge",
  "undo",
  "sameWork",
  "cancel",
  "cancel",
];
const REFUSALS = ["not_found", "conflict", "forbidden", "blocked"];
const SEEDS = process.env.SEEDS?.split(",").map(Number) ?? [1, 2];

test.each(SEEDS)(
  "markers in every kind of private input reach nobody else, through random steps of seed %i",
  async (seed) => {
    const { muster, receiver, ravi } = await startWatchedTeam();
    const { api, settled } = muster;
    const steps = stepsOf(muster, ravi);
    await muster.run([issue(1, { title: "Send the contract to legal", assignee: "ravi" })]);
    for (const kind of range(INPUTS.length)) await steps.send(seed + kind, kind);

    // Which tasks the later steps pick depends on the judge, so each is offered once.
    for (const n of range(INPUTS.length)) await steps.share(n).catch(String);

    const drawn = await fc.sample(fc.tuple(fc.constantFrom(...NAMES), fc.noBias(fc.nat(999))), { seed, numRuns: 60 });
    for (const [place, [name, n]] of drawn.entries()) {
      await settled();
      muster.advance(MINUTE);
      await steps[name](n).catch(({ code, message }) => expect(REFUSALS, `${name}: ${message}`).toContain(code));
      if (place % 30 < 29) continue;
      await settled();
      const [{ tasks }] = await muster.sql`select last_task_id as tasks from team`;
      expect(await showing(muster, muster.token, tasks), `after step ${place}`).toEqual({});
    }

    // The steps did share, and the markers did arrive.
    const { items: events } = await api("event_list", { limit: 1000 });
    expect(events.filter(({ type }) => type === "task.shared").length).toBeGreaterThan(0);
    expect(Object.keys(await showing(muster, ravi.token))).toEqual(
      expect.arrayContaining(["/export", "reject_list {}", 'plan_show {"member":"ravi"}']),
    );
    await eventually(async () =>
      expect((await api("webhook_list", {})).items).toMatchObject([{ waiting: 0 }, { waiting: 0 }]),
    );
    expect(receiver.requests.length).toBeGreaterThan(0);
    expect(hasMarker(receiver.requests)).toBe(false);
  },
);
