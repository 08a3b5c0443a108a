import { afterAll, expect } from "vitest";
import { issue, startMuster } from "../support/muster.ts";
import { cli } from "../support/processes.ts";
import { closeBrowser, newTab, press, rows, says, seriousFaults, show, signIn, test } from "./browser.ts";
import { startExample } from "./example.ts";

afterAll(closeBrowser);

test("the link of `muster open` signs one browser in, once", async () => {
  const muster = await startMuster();
  const { url } = (await cli(["open", "--json"], muster.env)).json();
  const [first, second] = [await newTab(url), await newTab(url)];
  await first.goto(url);
  await first.getByRole("navigation", { name: "Views" }).waitFor();
  expect(first.url()).not.toContain("sign-in");

  await second.goto(url);
  await says(second.getByRole("alert"), "used or expired");
  expect(await seriousFaults(second)).toEqual([]);

  await show(first, "settings?tab=account");
  await first.getByRole("button", { name: "Sign out" }).click();
  await first.getByRole("heading", { name: "Sign in to Muster" }).waitFor();
});

test("script, HTML, links and images in signals stay text", async () => {
  const muster = await startMuster();
  const pixel = `${muster.url}/pixel.png`;
  const markup = `<script>reportFault("ran")</script><img src="${pixel}" onerror="reportFault('ran')">`;
  const body = `${markup} [click](javascript:reportFault('ran')) ![chart](${pixel})`;
  await muster.run([
    issue(1, {
      title: `Scanner ${markup}`,
      body: `The scanner fails. ${body}`,
      url: "javascript:reportFault('ran')",
      labels: [markup],
      assignee: "mina",
    }),
  ]);
  const mail = `From: a@example.com\nTo: b@example.com, c@example.com\nSubject: Photos\nContent-Type: text/html\n\n<p>Pourriez-vous remplacer les photos du site?</p>${markup}`;
  await muster.api("run_start", { files: [{ name: "a.eml", content: btoa(mail) }] });
  await muster.api("task_comment", { id: "MU-1", text: body });
  await muster.settled();

  const page = await signIn(muster.api, "queue?task=MU-1");
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  const planted = page.locator("#root :is(script, [onerror], img[src*=pixel], a[href^='javascript' i])");
  await says(page.locator(".description"), body);
  await says(rows(page), markup);
  expect(await planted.count()).toBe(0);

  await show(page, "inbox");
  await says(page.locator("mark"), "remplacer les photos");
  expect(await planted.count()).toBe(0);

  await show(page, "ask");
  await page.getByLabel("Question").fill("What is next?");
  await press(page, "Enter");
  await says(page.locator(".markdown"), "Scanner");
  expect(await planted.count()).toBe(0);
  expect(requested).not.toContain(pixel);

  const policy = (await fetch(muster.url)).headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);
});

test("axe finds no serious fault in any view, light or dark, and none is wider than a phone", async () => {
  const muster = await startExample();
  await (await muster.join("deployer", "agent"))("approval_request", {
    kind: "deploy",
    title: "Ship it",
    payload: [1],
  });
  await muster.api("goal_add", { title: "Win the spring season" });
  await muster.api("source_add", { type: "github" });
  await muster.run([{ unreadable: true }]);
  const [{ id }] = await muster.tasks();
  const views = {
    today: ".block .facts svg",
    inbox: "pre",
    [`queue?task=${id}`]: ".activity li",
    team: ".goal",
    ask: ".openers",
    runs: ".job-tree li",
    settings: ".days",
  };
  const page = await signIn(muster.api);
  const phone = await signIn(muster.api, "today", { colorScheme: "dark", viewport: { width: 375, height: 740 } });
  for (const [route, landmark] of Object.entries(views)) {
    for (const tab of [page, phone]) {
      await show(tab, route);
      await tab.locator(landmark).first().waitFor({ state: "attached" });
      expect(await seriousFaults(tab), route).toEqual([]);
    }
    const spills = await phone
      .locator("html, main, .scroller")
      .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className));
    expect(spills, route).toEqual([]);
  }
  await press(page, "Control+k");
  await page.getByRole("listbox").waitFor();
  expect(await seriousFaults(page)).toEqual([]);
});

test("an open page says so when the last worker stops", async () => {
  const muster = await startMuster({ worker: false });
  const worker = muster.addWorker();
  await muster.run([issue(1)]);
  const page = await signIn(muster.api, "queue");
  await says(rows(page), "archived orders");
  expect(await page.getByText("No worker is at work").count()).toBe(0);
  await worker.stop();
  await says(page.getByRole("status"), "No worker is at work");
});
