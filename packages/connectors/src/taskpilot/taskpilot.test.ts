import { readFile, signalsOf } from "@muster/sources/read.fixture";
import { expect, test } from "vitest";

test("users become members, and one with an unknown zone fails alone", async () => {
  const user = {
    id: "u-1",
    name: "Mina Roy",
    email: "mina@example.com",
    timezone: "Asia/Tokyo",
    manager: "u-2",
    skills: ["SQL"],
  };
  const { members, rejects } = await readFile(JSON.stringify([user, { ...user, timezone: "Mars" }]));
  expect(members).toEqual([
    {
      name: "mina",
      kind: "person",
      aliases: ["u-1", "Mina Roy", "mina@example.com"],
      manager: "u-2",
      zone: "Asia/Tokyo",
      skills: ["SQL"],
    },
  ]);
  expect(rejects).toHaveLength(1);
});

test("tickets, incidents and pull requests keep their keys and ties", async () => {
  const [ticket, incident, pull] = await signalsOf([
    { id: "j-1", key: "SHOP-1", title: "Refunds", status: "Blocked", blockers: ["No keys"], dependencies: ["j-2"] },
    {
      id: "i-1",
      key: "INC-1",
      title: "Down",
      severity: "P0",
      status: "Resolved",
      root_cause: "Full disk",
      linked_jira: ["j-1"],
    },
    {
      id: "g-1",
      type: "Pull Request",
      repository: "shop/cart",
      number: 4,
      title: "Refund",
      linked_jira: ["j-1"],
      review_requested: ["a", "b"],
      reviewers: ["a"],
    },
  ]);
  expect(ticket).toMatchObject({ keys: ["SHOP-1"], state: "blocked", waiting_on: "No keys", blocked_by: ["j-2"] });
  expect(incident).toMatchObject({ type: "incident", urgency: "critical", state: "done", links: ["j-1"] });
  expect(incident?.body).toContain("Root cause: Full disk");
  expect(pull).toMatchObject({ kind: "pull_request", keys: ["shop/cart#4"], fixes: ["j-1"], reviewers: ["b"] });
});

test("a meeting's action items are a checklist, and an event may run past midnight", async () => {
  const action_items = [
    { description: "Book the room", assignee: "u-1", due_date: "2027-01-05" },
    { description: "Send notes", status: "completed" },
  ];
  const [meeting, event] = await signalsOf([
    { id: "m-1", title: "Sync", date: "2027-01-04", action_items },
    {
      id: "c-1",
      title: "Release",
      date: "2027-01-04",
      start_time: "23:00",
      end_time: "01:00",
      timezone: "UTC",
      recurrence: "weekly",
    },
  ]);
  expect(meeting?.body).toBe("## Action items\n- [ ] @u-1: Book the room (due 2027-01-05)\n- [x] Send notes");
  expect(event).toMatchObject({ end: "2027-01-05T01:00:00.000Z", recurrence: "FREQ=WEEKLY" });
});
