import { signalsOf } from "@muster/sources/read.fixture";
import { trackerState } from "@muster/sources/synonyms";
import { expect, test } from "vitest";

test.each([
  [{ name: "Verified", category: "indeterminate" }, "in_progress"],
  [{ name: "Live", category: "done" }, "done"],
  [{ name: "Closed", category: "done", resolution: "Won't Fix" }, "dismissed"],
  [{ name: "Blocked", category: "indeterminate" }, "blocked"],
  [{ name: "Signed off", resolution: "Fixed" }, "done"],
  [{ name: "Anything", resolution: "Unresolved" }, "open"],
  [{ name: "Todo", category: "unstarted" }, "open"],
])("a tracker's %o is %s", (status, state) => {
  expect(trackerState(status)).toBe(state);
});

const paragraph = (text: string) => ({ type: "paragraph", content: [{ type: "text", text }] });
const jira = {
  key: "SHOP-4",
  self: "https://shop.example.com/rest/api/3/issue/1",
  fields: {
    summary: "Refunds fail",
    description: {
      type: "doc",
      content: [
        paragraph("Steps"),
        { type: "bulletList", content: [{ type: "listItem", content: [paragraph("Pay")] }] },
      ],
    },
    issuelinks: [
      { type: { inward: "is blocked by" }, inwardIssue: { key: "SHOP-1" } },
      { type: { inward: "is blocked by" }, outwardIssue: { key: "SHOP-9" } },
    ],
  },
};

test("a Jira issue is the same by search page and webhook", async () => {
  const page = await signalsOf({ issues: [jira], nextPageToken: "t", isLast: false });
  expect(page).toMatchObject([
    {
      id: "shop.example.com/SHOP-4",
      keys: ["SHOP-4"],
      body: "Steps\n\n- Pay",
      blocked_by: ["SHOP-1"],
      links: ["SHOP-9"],
    },
  ]);
  expect(await signalsOf({ webhookEvent: "jira:issue_updated", issue: jira })).toEqual(page);
});

test("a Jira comment's event does not replace its issue with the few fields that it holds", async () => {
  const signals = await signalsOf({
    webhookEvent: "comment_created",
    issue: jira,
    comment: { id: "3", body: "Again" },
  });
  expect(signals).toMatchObject([{ kind: "message", thread: "shop.example.com/SHOP-4" }]);
});

test("a Jira comment that is restricted to a role is private", async () => {
  const comment = { id: "3", body: "Psst", visibility: { type: "role", value: "Administrators" } };
  expect(await signalsOf({ webhookEvent: "comment_created", issue: jira, comment })).toMatchObject([{ private: true }]);
});

test("a Linear issue is the same by GraphQL and webhook, and its comments follow it", async () => {
  const url = "https://linear.app/shop/issue/ENG-4/refunds";
  const issue = {
    id: "uuid",
    identifier: "ENG-4",
    title: "Refunds",
    url,
    priority: 1,
    state: { name: "QA", type: "started" },
  };
  const hook = (type: string, data: object, action = "update") => ({ action, type, data, organizationId: "o" });
  const page = await signalsOf({ data: { issues: { nodes: [{ ...issue, labels: { nodes: [{ name: "Bug" }] } }] } } });
  expect(page).toMatchObject([{ id: "shop/ENG-4", urgency: "critical", state: "in_progress", type: "bug" }]);
  expect(await signalsOf(hook("Issue", { ...issue, labels: [{ name: "Bug" }] }))).toEqual(page);
  const others = [hook("Comment", { id: "c", body: "Hi", issue }), hook("Issue", issue, "remove"), hook("Cycle", {})];
  expect(await signalsOf(others)).toMatchObject([{ thread: "shop/ENG-4" }, { state: "dismissed" }]);
});
