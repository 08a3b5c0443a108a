import { tiers } from "@muster/schema";
import { range } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { planDay, planWeek } from "./plan.ts";
import { at, date, event, lines, meeting, outage, person, request, task } from "./request.fixture.ts";
import type { PlanRequest } from "./request.ts";
import { planningDate } from "./workday.ts";

const plan = (fields: Partial<PlanRequest>) => planDay(request(fields));
const many = (count: number, estimate_minutes = 60) => range(1, count + 1).map((id) => task(id, { estimate_minutes }));
const ids = (notes: { task_id: string | null }[]) => notes.flatMap(({ task_id }) => task_id ?? []);

describe("a fresh day", () => {
  test("follows rank around meetings, two breaks and the buffer", () => {
    const day = plan({ tasks: many(3), calendar: [meeting("10:00", "10:30")] });
    expect(lines(day)).toEqual(["09:00-10:00 MU-1", "10:30-11:00 MU-2", "11:15-11:45 MU-2", "11:45-12:45 MU-3"]);
    expect(lines(day, "break")).toEqual(["11:00-11:15 Break", "15:15-15:30 Break"]);
    expect(lines(day, "buffer")).toEqual(["16:00-17:00 Buffer"]);
    expect(day.load).toBe("healthy");
  });

  test("takes a break straight after a meeting rather than strand a quarter of an hour", () => {
    const day = plan({ tasks: many(8), calendar: [meeting("10:30", "11:00"), meeting("14:00", "14:30")] });
    expect(lines(day, "break")[0]).toBe("11:00-11:15 Break");
  });

  test("puts a low-ranked task early enough for its deadline, but not before critical work", () => {
    const critical = task(3, { urgency: "critical", tier: tiers.critical });
    const day = plan({ tasks: [critical, task(1), task(2, { due: at("11:00") }), task(4, { due: at("10:00") })] });
    expect(lines(day).slice(0, 2)).toEqual(["09:00-10:00 MU-3", "10:00-11:00 MU-2"]);
    expect(ids(day.at_risk)).toEqual(["MU-4"]);
  });

  test("starts today on a task that tomorrow alone cannot finish", () => {
    const day = plan({ tasks: [...many(20), task(21, { due: "2026-03-03", estimate_minutes: 600 })] });
    expect(ids(day.slots)).toContain("MU-21");
    expect(day).toMatchObject({ at_risk: [], load: "moderate" });
  });

  test("lets the lowest-ranked deadline give way, and says what to move", () => {
    const tasks = [1, 2].map((id) => task(id, { due: date, estimate_minutes: 180 }));
    const day = plan({ tasks, calendar: [meeting("12:00", "14:00", { title: "Workshop" })] });
    expect(day.load).toBe("overloaded");
    expect(day.at_risk).toMatchObject([{ task_id: "MU-2", reason: expect.stringContaining("1 h 30 min") }]);
    expect(day.recommendations[0]).toMatch(/MU-2.*Workshop/);
  });

  test("puts a prerequisite first, and flags a due task that waits for someone else", () => {
    const due = { due: date };
    const tasks = [task(1, { ...due, blocked_by: [2] }), task(2), task(3, { ...due, blocked_by: [9] })];
    const day = plan({ tasks });
    expect(ids(day.slots)).toEqual(["MU-2", "MU-1"]);
    expect(day.at_risk).toMatchObject([{ task_id: "MU-3", reason: expect.stringContaining("MU-9") }]);
  });

  test("holds twelve tasks, spreads the best fifty over the next days and counts the rest", () => {
    const day = plan({ tasks: many(60, 15) });
    expect(ids(day.slots)).toHaveLength(12);
    expect(day.overflow).toHaveLength(38);
    expect(day.overflow[0]).toMatchObject({ task_id: "MU-13", date: "2026-03-03" });
    expect(day.more).toBe(10);
    expect(plan({ tasks: many(50, 15), more: 10 })).toEqual(day);
  });

  test("leaves out what is not this member's to do now, and says why it is empty", () => {
    const unfit = [{ assignee: "ben" }, { assignee: null }, { holder: "ben" }, { probably_done: true }];
    const tasks = [...unfit, { status: "triage" }, { status: "backlog" }, { waiting_on: "legal" }] as const;
    const day = plan({ tasks: tasks.map((fields, index) => task(index + 1, fields)) });
    expect(lines(day)).toEqual([]);
    expect(day.recommendations[0]).toBe("Nothing that is ready is assigned to ana.");
  });

  test("gives the only person everything that is unassigned", () => {
    const members = [person("ana"), person("bot", { kind: "agent" })];
    expect(ids(plan({ members, tasks: [task(1, { assignee: null })] }).slots)).toEqual(["MU-1"]);
  });

  test("has no work when its member is out of office", () => {
    const calendar = [{ event: event({ start: date, end: "2026-03-04", out_of_office: true }), added_by: "ana" }];
    const day = plan({ tasks: many(1), calendar });
    expect(day.slots.map(({ type }) => type)).toEqual(["meeting"]);
    expect(day.overflow).toMatchObject([{ task_id: "MU-1", date: "2026-03-04" }]);
  });
});

describe("meetings", () => {
  test.each([
    ["an alias attends", { attendees: ["ANA@example.com"] }, null, true],
    ["they organise it", { author: "ana", attendees: ["ben"] }, null, true],
    ["it names nobody", {}, "ben", true],
    ["they added it and no member attends", { attendees: ["guest"] }, "ana", true],
    ["it is from their own calendar", { attendees: ["ben"], personal: true }, "ana", true],
    ["it is from a colleague's own calendar", { personal: true }, "ben", false],
    ["they only imported a colleague's", { attendees: ["ben"] }, "ana", false],
    ["they are told of a colleague's absence", { author: "ben", attendees: ["ana"], out_of_office: true }, null, false],
    ["they declined", { attendees: ["ana"], declined: ["ana"] }, null, false],
    ["it is free", { free: true }, null, false],
    ["it is cancelled", { state: "dismissed" as const }, null, false],
  ])("when %s, whether an event takes their time", (_, fields, added_by, counts) => {
    const day = plan({ calendar: [{ ...meeting("12:00", "13:00", fields), added_by }] });
    expect(lines(day, "meeting")).toHaveLength(counts ? 1 : 0);
  });

  test("an occurrence that was moved by itself leaves its series", () => {
    const series = meeting("09:00", "09:30", { id: "sync", recurrence: "FREQ=DAILY" });
    const moved = meeting("13:00", "13:30", { id: `sync/${at("09:00")}` });
    const meetings = plan({ calendar: [series, moved] }).slots.filter(({ type }) => type === "meeting");
    expect(meetings.map(({ start }) => start)).toEqual([at("13:00")]);
  });

  test("a broken rule is named and costs nothing else", () => {
    const day = plan({ tasks: many(1), calendar: [meeting("09:00", "09:30", { recurrence: "FREQ=SOMETIMES" })] });
    expect(lines(day)).toEqual(["09:30-10:30 MU-1"]);
    expect(day.recommendations).toEqual([expect.stringContaining('"Sync"')]);
  });
});

describe("a live incident", () => {
  const tasks = many(8);
  const previous = plan({ tasks });

  test("cuts the block under way short, starts at that minute and is named as the cause", () => {
    const day = plan({ tasks: [outage(99), ...tasks], previous, now: at("09:37") });
    expect(lines(day).slice(0, 2)).toEqual(["09:00-09:37 MU-1", "09:37-10:45 MU-99"]);
    expect(day.pushed[0]).toMatchObject({ task_id: "MU-1", reason: expect.stringContaining("MU-99 is a live") });
  });

  test("takes the buffer, and gets more time while it lasts", () => {
    const first = plan({ tasks: [outage(99, { estimate_minutes: 15 })], previous, now: at("16:00") });
    const later = plan({ tasks: [outage(99, { estimate_minutes: 15 })], previous: first, now: at("16:20") });
    expect(lines(later).slice(-2)).toEqual(["16:00-16:15 MU-99", "16:20-17:00 MU-99"]);
  });

  test("during a meeting is booked for its end, with advice to step out", () => {
    const day = plan({ tasks: [outage(99)], calendar: [meeting("09:00", "10:00")], now: at("09:10") });
    expect(lines(day)).toEqual(["10:00-11:00 MU-99"]);
    expect(day.recommendations[0]).toMatch(/^MU-99 is live now. Step out of "Sync"/);
  });

  test("after hours opens the next day, with advice not to wait", () => {
    const day = plan({ tasks: [outage(99), ...tasks], date: "2026-03-03", now: at("22:00") });
    expect(lines(day)[0]).toBe("09:00-10:00 MU-99");
    expect(day.recommendations[0]).toMatch(/^MU-99 is live now. Start before/);
  });

  test("that nobody owns goes to the triage owner alone", () => {
    const settings = { ...request().settings, triage_owner: "ben" };
    expect(lines(plan({ tasks: [outage(99)], settings }))).toEqual([]);
    expect(lines(plan({ tasks: [outage(99)], settings, member: person("ben") }))).toHaveLength(1);
  });
});

describe("planning again", () => {
  const tasks = many(4);
  const previous = plan({ tasks });

  test("moves only the block that a new meeting covers", () => {
    const day = plan({ tasks, previous, now: at("09:20"), calendar: [meeting("11:15", "12:15")] });
    expect(lines(day)).toEqual(["09:00-10:00 MU-1", "10:00-11:00 MU-2", "12:15-13:15 MU-4", "13:15-14:15 MU-3"]);
    expect(day.pushed).toMatchObject([{ task_id: "MU-3", reason: expect.stringMatching(/11:15 to 13:15.*Sync/) }]);
  });

  test("ends the block of a task that was finished early, and leaves the others", () => {
    const day = plan({ tasks: tasks.slice(1), previous, now: at("09:20") });
    expect(lines(day)).toEqual(["09:00-09:20 MU-1", ...lines(previous).slice(1)]);
    expect(day.pushed).toEqual([]);
  });

  test("leaves a past day as it was", () => {
    expect(plan({ tasks: [], previous, now: at("09:00", "2026-03-05") })).toEqual(previous);
  });
});

describe("later days", () => {
  test("a week gives each working day what the days before it left", () => {
    const tasks = many(4, 390);
    const week = planWeek(request({ tasks, date: "2026-03-05", now: at("08:00", "2026-03-05") }));
    expect(week.map((day) => [day.date.slice(8), ...new Set(ids(day.slots))].join(" "))).toEqual([
      "05 MU-1",
      "06 MU-2",
      "09 MU-3",
      "10 MU-4",
      "11",
    ]);
  });

  test("tomorrow does not repeat today", () => {
    expect(new Set(ids(plan({ tasks: many(3, 390), date: "2026-03-03" }).slots))).toEqual(new Set(["MU-2"]));
  });

  test("after Friday's hours in the member's own zone, the day to plan is Monday", () => {
    const [member, { settings }] = [person("ana", { zone: "Asia/Tokyo" }), request()];
    expect(planningDate(member, settings, at("07:59", "2026-03-06"))).toBe("2026-03-06");
    expect(planningDate(member, settings, at("08:00", "2026-03-06"))).toBe("2026-03-09");
  });
});
