import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { sum } from "es-toolkit";
import { afterAll, expect, onTestFinished } from "vitest";
import { issue, startMuster } from "../support/muster.ts";
import { closeBrowser, holds, newTab, rows, says, show, signIn, test } from "./browser.ts";

afterAll(closeBrowser);

test("the first view needs under 250 KB of compressed script", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { assignee: "mina" })]);
  const page = await signIn(muster.api);
  await page.getByRole("list", { name: "Timeline" }).waitFor();
  const sizes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .flatMap(({ name, encodedBodySize }) => (name.endsWith(".js") ? encodedBodySize : [])),
  );
  expect(Math.min(...sizes)).toBeGreaterThan(0);
  expect(sum(sizes)).toBeLessThan(250_000);
});

test("with 5,000 tasks, the rows drawn and the cost of a live update do not grow with scrolling", async () => {
  const muster = await startMuster();
  await muster.run([issue(1)]);
  await muster.settled();
  await muster.sql`
    insert into tasks select (jsonb_populate_record(seed, jsonb_build_object('id', n, 'title', 'Task ' || n))).*
    from tasks seed, generate_series(2, 5000) n where seed.id = 1`;
  await muster.sql`analyze tasks`;
  const page = await signIn(muster.api, "queue");
  await says(rows(page).nth(1), "Task 2");

  const placeOfFirst = async () => Number(await rows(page).first().getAttribute("aria-posinset"));
  await holds(async () => {
    await page.locator("main .scroller").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    expect(await placeOfFirst()).toBeGreaterThan(1000);
  });
  await holds(async () => expect(await rows(page).count()).toBeGreaterThan(20));
  expect(await rows(page).count()).toBeLessThan(50);
  const drawn = await rows(page).evaluateAll((all) =>
    all.map((row) => [`MU-${row.ariaPosInSet}`, row.querySelector(".id").textContent]),
  );
  for (const [place, id] of drawn) expect(id).toBe(place);

  const cursors = new Set<string | null>();
  page.on("request", (request) => {
    const { searchParams } = new URL(request.url());
    if (request.url().includes("/tasks?limit=100")) cursors.add(searchParams.get("cursor"));
  });
  const id = drawn[15][1];
  await muster.sql`update tasks set title = 'Renamed' where id = ${Number(id.slice(3))}`;
  await muster.api("goal_add", { title: "Any event" });
  await says(rows(page), "Renamed");
  expect(cursors.size).toBeLessThanOrEqual(3);
  expect(cursors).not.toContain(null);

  await page.locator("main .scroller").evaluate((list) => list.scrollTo(0, 0));
  await says(rows(page).first(), /^Medium urgencyMU-1Export/);
});

/** A way to the server that can be cut, as a network can. */
async function startCable(url: string) {
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = (now: boolean) => {
    isCut = now;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut(true);
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, cut };
}

test("the page says that its connection is lost, and catches up when it is back", async () => {
  const muster = await startMuster();
  await muster.run([issue(1)]);
  const cable = await startCable(muster.url);
  const page = await newTab(cable.url);
  await page.goto((await muster.api("sign_in_create", {})).url.replace(muster.url, cable.url));
  await page.getByRole("navigation", { name: "Views" }).waitFor();
  await show(page, "queue");
  await rows(page).waitFor();

  cable.cut(true);
  await page.getByText("The connection is lost").waitFor();
  await muster.api("task_edit", { id: "MU-1", title: "Changed meanwhile" });
  await muster.settled();
  await says(rows(page), "Export number 1");

  cable.cut(false);
  await says(rows(page), "Changed meanwhile");
  await page.getByText("The connection is lost").waitFor({ state: "detached" });
});
