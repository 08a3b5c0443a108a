import { afterAll, expect } from "vitest";
import { issue, startMuster } from "../support/muster.ts";
import { closeBrowser, holds, pick, press, rows, says, show, signIn, test, told } from "./browser.ts";

afterAll(closeBrowser);

/** A polite request in another language that names nobody always waits in the inbox. */
const ASKS = [
  "Pourriez-vous archiver les anciennes pages saisonnieres?",
  "Pouvez-vous renouveler les permis de stationnement?",
  "Pourriez-vous traduire notre politique de retour?",
];

const mailbox = ASKS.map((ask, place) =>
  [
    "From priya@example.com Mon Jan  4 08:00:00 2027",
    "From: Priya <priya@example.com>",
    "To: office@example.com, shop@example.com",
    `Subject: ${["Web site", "Vans", "Customers abroad"][place]}`,
    `Message-ID: <ask-${place}@example.com>`,
    `Date: Mon, 4 Jan 2027 08:0${place}:00 +0000`,
    "",
    `The weekend was quiet. ${ask} Lunch is at noon.`,
    "",
  ].join("\n"),
).join("\n");

const TITLES = ["Invoices print in the wrong font", "Newsletter lacks an opt-out", "Warehouse scanner drops Wi-Fi"];
const issues = (fields = {}) => TITLES.map((title, place) => issue(place + 1, { title, ...fields }));

test("a dropped mailbox fills the inbox, and the keyboard alone clears it", async () => {
  const muster = await startMuster();
  const page = await signIn(muster.api);
  await page.getByText("Bring in your first signals").waitFor();

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "inbox.mbox"));
    return transfer;
  }, mailbox);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await told(page, "3 signals, 3 new tasks");

  await press(page, "2");
  const [first, second, third] = (await muster.api("inbox", {})).items;
  await says(page.locator("mark"), first.quote);
  await says(page.locator("blockquote"), `The weekend was quiet. ${first.quote} Lunch is at noon.`);

  await press(page, "a", "d", "s");
  await page.getByText("Nothing needs you").waitFor();
  await told(page, `${third.id} snoozed`);
  const state = ({ id }) => muster.api("task_show", { id });
  expect(await Promise.all([first, second, third].map(state))).toMatchObject([
    { status: "todo" },
    { status: "dismissed" },
    { status: "triage", start_at: "2027-01-05T00:00:00.000Z" },
  ]);
  expect((await muster.api("inbox", {})).items).toEqual([]);

  await press(page, "z", "z");
  await holds(async () =>
    expect(await page.getByRole("list", { name: "Decisions" }).getByRole("button").count()).toBe(2),
  );
  expect(await state(first)).toMatchObject({ status: "todo" });
});

test("possible duplicates stand side by side, one key merges them and one undoes it", async () => {
  const muster = await startMuster();
  await muster.run(issues());
  await muster.api("task_add", { title: "Warehouse scanner drops the Wi-Fi again" });
  await muster.settled();
  const page = await signIn(muster.api, "inbox");
  const sides = page.locator(".twins").getByRole("heading");
  await holds(async () =>
    expect((await sides.allTextContents()).sort()).toEqual([TITLES[2], "Warehouse scanner drops the Wi-Fi again"]),
  );

  await press(page, "m");
  await told(page, /merged into/);
  expect(await muster.tasks()).toHaveLength(3);

  await press(page, "z");
  await told(page, /Undid/);
  expect(await muster.tasks()).toHaveLength(4);
});

test("a block is pinned by dragging or by key, and undo frees it", async () => {
  const muster = await startMuster();
  muster.advance(-10 * 60_000);
  await muster.run(issues({ assignee: "mina" }));
  const page = await signIn(muster.api);
  const pins = async () => (await muster.api("plan_show", {})).slots.filter(({ pinned }) => pinned);
  const [{ task_id, start }] = (await muster.api("plan_show", {})).slots;
  expect(start).toBe("2027-01-04T09:00:00.000Z");

  await page.getByRole("list", { name: "Timeline" }).getByRole("link").first().hover();
  const [block, from, to] = await Promise.all(
    [page.locator(".block").first(), page.locator(".hour").nth(0), page.locator(".hour").nth(4)].map((one) =>
      one.boundingBox(),
    ),
  );
  await page.mouse.down();
  await page.mouse.move(block.x + block.width / 2, block.y + block.height / 2 + to.y - from.y, { steps: 4 });
  await page.mouse.up();
  await told(page, `${task_id} pinned at 13:00`);
  expect(await pins()).toMatchObject([{ task_id, start: "2027-01-04T13:00:00.000Z" }]);
  expect(page.url()).not.toContain("task=");

  await press(page, "z");
  await told(page, "free to move");
  expect(await pins()).toEqual([]);

  await press(page, "Control+k");
  await pick(page, "pin at");
  await page.getByRole("combobox", { name: /^Pin MU/ }).waitFor();
  await pick(page, "15:15");
  await told(page, "pinned at 15:15");
  expect(await pins()).toMatchObject([{ start: "2027-01-04T15:15:00.000Z" }]);
});

test("an approval shows its payload, and one key alone does not decide it", async () => {
  const muster = await startMuster();
  const agent = await muster.join("deployer", "agent");
  const page = await signIn(muster.api, "inbox");
  await agent("approval_request", { kind: "deploy", title: "Ship the cart", payload: { version: "2.41\u202e0" } });
  await says(page.locator("pre"), /version.*2\.41.*202e/i);

  await press(page, "a");
  await page.getByRole("dialog", { name: "Approve AP-1?" }).waitFor();
  expect(await agent("approval_show", { id: "AP-1" })).toMatchObject({ status: "pending" });
  await pick(page, "after lunch");
  await page.getByText("Nothing needs you").waitFor();
  await told(page, "AP-1 approved");
  expect(await agent("approval_show", { id: "AP-1" })).toMatchObject({
    status: "approved",
    decided_by: "mina",
    note: "after lunch",
  });
});

test("an incident reaches the top with no reload, and does not take the cursor", async () => {
  const muster = await startMuster();
  await muster.run(issues());
  const page = await signIn(muster.api, "queue");
  const [top] = await muster.tasks();
  await says(rows(page).first(), top.title);

  await muster.run([
    { source: "alerts", id: "a1", kind: "alert", title: "Checkout is down in production", urgency: "critical" },
  ]);
  await says(rows(page).first(), /Checkout is down.*Live/);

  await press(page, "e");
  await told(page, `${top.id} done`);
  await press(page, "1");
  await says(page.getByRole("list", { name: "Timeline" }).getByRole("listitem").first(), "Checkout is down");
});

test("the queue is filtered through its address, and edited in bulk and in place", async () => {
  const muster = await startMuster();
  await muster.join("ravi");
  await muster.run(issues());
  const page = await signIn(muster.api, "queue");
  const [first, second] = await muster.tasks();
  await rows(page).nth(2).waitFor();

  await press(page, "x", "j", "x", "e");
  await told(page, "2 tasks done");
  expect(await page.getByRole("toolbar").count()).toBe(0);
  await press(page, "z");
  await rows(page).nth(2).waitFor();

  await press(page, "k", "k", "x", "j", "x", "a");
  await pick(page, "rav");
  await told(page, "2 tasks assigned to ravi");
  expect(await page.locator("[data-row]:focus").getAttribute("data-row")).toBe(second.id);
  await page.getByLabel("Assignee", { exact: true }).selectOption("ravi");
  await page.reload();
  await holds(async () => expect(await rows(page).locator(".id").allTextContents()).toEqual([first.id, second.id]));

  await press(page, "Enter");
  await page.getByLabel("Title").fill("Print invoices in Inter");
  await press(page, "Enter");
  await says(rows(page), "Print invoices in Inter");
  await page.getByRole("textbox", { name: "Comment" }).fill("Only on paper.");
  await press(page, "Control+Enter");
  await says(page.locator(".activity li"), "Only on paper.");
  await press(page, "Escape", "Escape", "/");
  await page.keyboard.type("newsl");
  await holds(async () => expect(await rows(page).locator(".name").allTextContents()).toEqual([TITLES[1]]));
});

test("the copilot answers, and a report cites its sources", async () => {
  const muster = await startMuster();
  await muster.run(issues({ body: "The warehouse scanner loses its connection near the freezer." }).slice(2));
  const page = await signIn(muster.api, "ask");
  await page.getByRole("button", { name: "What is next?" }).click();
  await says(page.getByRole("log").getByRole("link"), TITLES[2]);

  await page.getByLabel("Question").fill("Where does the warehouse scanner lose its connection?");
  await press(page, "Control+Enter");
  await says(page.locator(".sources"), "near the freezer");
  expect(await page.getByText(/^Grade [A-F]/).count()).toBe(0);
});

test("a failed run names its agent and is retried, and an item that was set aside is replayed", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("run_start", { signals: [issue(1), { title: "No source and no id" }] });
  await muster.sql`update runs set status = 'failed', failed_agent = 'ingest', error = 'The disk was full.'`;
  const page = await signIn(muster.api, "runs");
  await page.getByRole("button", { name: /Failed in ingest: The disk was full/ }).waitFor();

  await page.getByRole("button", { name: "Retry" }).click();
  muster.addWorker();
  await says(page.locator(".job-tree"), /R-1.*Completed/);
  await says(page.locator(".totals"), /Open tasks\s*1\s*Mean audit score\s*\d/);
  await page.getByRole("button", { name: "Replay" }).click();
  await says(page.getByRole("row"), /A signal needs a source.*R-2/);
});

test("a run is cancelled on the page, which says what is left of it", async () => {
  const muster = await startMuster({ worker: false });
  await muster.api("run_start", { signals: [issue(1)] });
  const page = await signIn(muster.api, "runs");
  await page.getByRole("button", { name: "Cancel run" }).click();
  await says(page.locator(".job-tree"), /Cancelled.*Kept: no new task. Left: 1 part of its input unread/);
});

test("an admin changes settings and makes a token, and a reader is offered no change", async () => {
  const muster = await startMuster();
  await muster.run(issues());
  const page = await signIn(muster.api, "settings");
  await page.getByLabel("End").fill("16:00");
  await page.getByLabel("Fri").uncheck();
  await page.getByRole("button", { name: "Save" }).click();
  await told(page, "Saved");
  expect((await muster.api("settings_show", {})).hours).toEqual({ start: "09:00", end: "16:00", days: [1, 2, 3, 4] });

  await show(page, "settings?tab=tokens");
  await page.getByRole("button", { name: "Make a token" }).click();
  await pick(page, "ci");
  const authorization = `Bearer ${await page.getByLabel("Token", { exact: true }).inputValue()}`;
  const headers = { authorization, "content-type": "application/json" };
  expect((await muster.fetch("/capture", { method: "POST", headers, body: '{"text": "Fix the build"}' })).status).toBe(
    201,
  );

  const reader = await signIn(await muster.join("ravi", "person", "read"), "queue?task=MU-1");
  await reader.getByRole("heading", { name: "Sources" }).waitFor();
  expect(await reader.locator("button:enabled").evaluateAll((all) => all.map((button) => button.ariaLabel))).toEqual([
    "Search and commands",
    "Keyboard shortcuts",
    "Close the task",
  ]);
});
