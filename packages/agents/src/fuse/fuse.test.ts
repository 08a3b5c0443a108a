import { range } from "es-toolkit";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isTalk } from "../extract/conversations.ts";
import { matching, scripted } from "../extract/judge.fixture.ts";
import { indexKeys } from "./board.ts";
import {
  alert,
  capture,
  chat,
  groupsOf,
  hour,
  issue,
  mail,
  permutations,
  pull,
  storeOf,
  TestStore,
} from "./fuse.fixture.ts";
import { REPEATS_KEPT } from "./repeats.ts";

const totals = issue("shop/cart#12", "Totals ignore coupons", { url: "https://example.com/shop/cart/issues/12" });
const banner = issue("shop/cart#13", "Banner overlaps the menu");
const ask = chat("m1", "@ravi can you renew the staging licence by Friday?", { author: "mina" });
const reply = (id, text, more = {}) => chat(id, text, { thread: "m1", author: "ravi", at: hour(0.5), ...more });

describe("in whatever order they arrive", () => {
  it.each([
    ["a message and the issue whose number it names", [totals, chat("m", "@ravi can you look into #12 today?")]],
    [
      "a message and the issue whose URL it names",
      [totals, chat("m", "@ravi please fix https://example.com/shop/cart/issues/12#c4.")],
    ],
    [
      "a message and the issue whose key it names",
      [issue("7", "Totals ignore coupons", { keys: ["CART-7"] }), chat("m", "@ravi can you fix cart-7 today?")],
    ],
    [
      "a pull request and the issue that its text fixes",
      [totals, pull("shop/cart#20", "Apply discounts", { body: "Fixes #12" })],
    ],
    [
      "a pull request and the issue that opens its title",
      [issue("CART-7", "Totals ignore coupons"), pull("p", "[CART-7] Apply discounts")],
    ],
    [
      "an incident, its bug and the fix",
      [
        alert("INC-1", "Revenue dip", { links: ["shop/cart#12"] }),
        totals,
        pull("p", "Apply discounts", { fixes: ["shop/cart#12"] }),
      ],
    ],
    [
      "the alerts of one group",
      [alert("a", "Disk full on db-1", { group: "disk" }), alert("b", "Disk full on db-2", { group: "disk" })],
    ],
    ["a remark and the issue that it names", [totals, chat("m", "Another customer mentioned #12")]],
    ["a request and the reply that asks for nothing", [ask, reply("m2", "Thanks!")]],
    ["one report filed twice", ["1", "2"].map((id) => issue(id, "Help", { body: "It broke.", author: "sam" }))],
    [
      "four tellings of an outage",
      [
        alert("a", "CheckoutErrorRateHigh", { body: "64% of requests get a 5xx.", urgency: "critical" }),
        chat("m", "Checkout is down, customers get an error page"),
        issue("i", "Checkout fails with 502 at the payment step", { urgency: "critical" }),
        issue("j", "Checkout outage", { source: "status", urgency: "critical" }),
      ],
    ],
    [
      "an alert on one host and word that its service fails",
      [
        alert("a", "HighErrorRate: Checkout 5xx rate above 5% on web-1", { urgency: "critical" }),
        chat("m", "checkout is failing with 500s, customers can't pay"),
      ],
    ],
    [
      "a request and an issue in other words",
      [
        issue("i", "CSV export times out for large accounts"),
        chat("m", "@ravi could you look into the CSV export? It keeps timing out for the big accounts"),
      ],
    ],
  ])("%s are one task", async (_, signals) => {
    for (const order of permutations(signals)) {
      expect((await new TestStore(matching(/checkout|CSV export/i)).add(...order)).groups).toEqual([
        signals
          .map(({ id }) => id)
          .sort()
          .join(" "),
      ]);
    }
  });

  it.each([
    ["an issue and a mention in passing", [totals, chat("m", "@ravi after #12, can you look into the wishlist page?")]],
    [
      "an issue and a request for other work on it",
      [totals, chat("m", "@ravi can you write the post-mortem for #12?")],
    ],
    ["an issue and a request to add tests for it", [totals, chat("m", "@ravi can you add regression tests for #12?")]],
    ["two issues and a message that names both", [totals, banner, chat("m", "@ravi can you look into #12 and #13?")]],
    [
      "two issues and a pull request that fixes both",
      [totals, banner, pull("shop/cart#20", "Tidy up", { body: "Fixes #12, #13" })],
    ],
    [
      "two bugs and an incident that links both",
      [totals, banner, alert("INC-1", "Revenue dip", { links: [totals.id, banner.id] })],
    ],
    [
      "a feature and an incident that links it",
      [
        issue("F-1", "Payment webhooks", { type: "feature" }),
        alert("INC-1", "Payment webhooks failing", { links: ["F-1"] }),
      ],
    ],
    ["two like requests in one thread", [ask, reply("m2", "@ravi can you renew the staging domain by Friday?")]],
    ["two faults in one thread", [chat("m1", "The invoice export is failing"), reply("m2", "Avatar upload is broken")]],
    ["a request and different work in its thread", [ask, reply("m2", "@noor can you roll back the billing release?")]],
  ])("%s are linked and kept apart", async (_, signals) => {
    for (const order of permutations(signals)) {
      const store = await storeOf(...order);
      expect(store.groups).toHaveLength(signals.length);
      expect(store.links.map(({ kind }) => kind)).toEqual(signals.slice(1).map(() => "related"));
    }
  });

  it("a task depends on what blocks it", async () => {
    for (const order of permutations([totals, { ...banner, blocked_by: ["#12"] }])) {
      const store = await storeOf(...order);
      const titles = store.links.map(({ task, kind, other }) => [
        store.fields(task).title,
        kind,
        store.fields(other).title,
      ]);
      expect(titles).toEqual([[banner.title, "depends", totals.title]]);
    }
  });

  it("a request to review a pull request is that reviewer's review", async () => {
    const change = pull("shop/cart#20", "Apply discounts", { reviewers: ["mina@example.com", "ravi"] });
    for (const order of permutations([change, chat("m", "@mina can you review PR #20 today?")])) {
      expect(await groupsOf(...order)).toEqual([
        "m shop/cart#20:mina@example.com",
        "shop/cart#20",
        "shop/cart#20:ravi",
      ]);
    }
  });
});

describe("look-alikes stay apart, whatever the judge says", () => {
  const request = (id, work, more = {}) => chat(id, `@ravi can you ${work}?`, more);

  it.each([
    ["fix the replication lag on db-1", "fix the replication lag on db-2"],
    ["resend the corrected VAT invoice 4411", "resend the corrected VAT invoice 4412"],
    ["resend the signed customs form for 37223", "resend the signed customs form with order 37263"],
    ["backport the parser patch to 3.2", "backport the parser patch to 3.3"],
    ["add a build image for CentOS 7", "add a build image for CentOS 8"],
    ["fix the launch crash of the reader on Android", "fix the launch crash of the reader on iOS"],
    ["renew the certificate for api.shop.example.com", "renew the certificate for admin.shop.example.com"],
    ["give Priya access to the analytics warehouse", "give Mateo access to the analytics warehouse"],
    ["rotate the billing gateway signing keys", "rotate the search gateway signing keys"],
  ])("%s, and %s", async (one, other) => {
    const groupsWith = async (work) =>
      (await new TestStore(matching(/./)).add(request("a", one), request("b", work))).groups;
    expect([await groupsWith(other), await groupsWith(one)]).toEqual([["a", "b"], ["a b"]]);
  });

  it("two items of one tracker, even through a message that fits both", async () => {
    const title = "Invoice export fails for annual plans";
    const store = await new TestStore(matching(/./)).add(
      issue("1", title),
      issue("2", title),
      chat("m", "The invoice export is failing for annual plans"),
    );
    expect(store.groups).toEqual(["1", "2", "m"]);
  });

  it("the same words weeks apart", async () => {
    const work = "rotate the gateway signing keys";
    expect(await groupsOf(request("a", work), request("b", work, { at: hour(24 * 15) }))).toEqual(["a", "b"]);
  });

  it("a number that two repositories both have, and an order's number", async () => {
    const twins = [totals, issue("shop/site#12", "Logo is blurry")];
    expect(await groupsOf(...twins, request("m", "look into #12"), issue("shop/app#12", "Icon"))).toHaveLength(4);
    expect(await groupsOf(totals, request("m", "look into order #12"))).toHaveLength(2);
  });

  it("the same issue filed in two repositories", async () => {
    const filed = ["a/b#1", "a/c#1"].map((id) => issue(id, "Add a licence", { author: "sam" }));
    expect(await groupsOf(...filed)).toHaveLength(2);
  });

  it("tasks that a person has split", async () => {
    const store = await storeOf(totals, pull("shop/cart#20", "Apply discounts"));
    store.tasks.get(1).apart = [2];
    expect(
      (await store.add(pull("shop/cart#20", "Apply discounts", { body: "Fixes #12", at: hour(1) }))).groups,
    ).toHaveLength(2);
  });
});

it("a task that a member has started stays started when it merges into an older one", async () => {
  const store = (await storeOf(totals, pull("shop/cart#20", "Apply discounts"))).setStatus(2, "in_progress");
  await store.add(pull("shop/cart#20", "Apply discounts", { body: "Fixes #12", at: hour(1) }));
  expect(store.statuses).toEqual(["in_progress"]);
});

describe("a reply", () => {
  it("joins its thread's task, and starts none elsewhere", async () => {
    const store = await storeOf(ask, reply("m2", "Thanks!"), chat("m3", "Thanks!"));
    expect(store.groups).toEqual(["m1 m2"]);
    expect(store.dropped).toHaveLength(1);
  });

  it("that says done settles only the work that it tells of", async () => {
    const judge = scripted([{ phrase: "roll back the billing release", evidence: ["Done"], state: "done" }]);
    const other = reply("m2", "@noor can you roll back the billing release?");
    const store = await new TestStore(judge).add(ask, other, reply("m3", "Done", { author: "noor", at: hour(0.7) }));
    expect([1, 2].map((id) => store.fields(id).probably_done)).toEqual([false, true]);
  });

  it("that reports another symptom of an outage joins it", async () => {
    const judge = scripted([{ phrase: "Checkout is down", evidence: ["ledger queue"], level: "live" }]);
    const store = await new TestStore(judge).add(
      chat("m1", "Checkout is down for everyone"),
      reply("m2", "The ledger queue is failing"),
    );
    expect(store.groups).toEqual(["m1 m2"]);
  });

  it("that takes the work gives the task its owner", async () => {
    const judge = scripted([{ phrase: "The invoice export is failing", type: "bug", owner: "I'll", form: "speaker" }]);
    const store = await new TestStore(judge).add(
      chat("m1", "The invoice export is failing"),
      reply("m2", "I'll take a look"),
    );
    expect(store.fields(1).assignee).toBe("ravi");
  });
});

describe("captures", () => {
  it("share a task by key, and a key is its sender's", async () => {
    const store = await storeOf(
      capture("a", "Backup failed", "k"),
      capture("b", "Still nothing", "k"),
      capture("c", "Printer jam", "k", { author: "ravi" }),
    );
    expect(store.groups).toEqual(["a b", "c"]);
  });

  it("with different keys, or added by hand, never merge on their text", async () => {
    const text = "Nightly billing backup failed";
    const byHand = (id) => capture(id, text, undefined, { source: "muster" });
    expect(await groupsOf(capture("a", text, "k"), capture("b", text, "l"), byHand("c"), byHand("d"))).toHaveLength(4);
  });

  it("start a linked task once their key's task has closed", async () => {
    const store = (await storeOf(capture("a", "Nightly billing backup failed", "k"))).setStatus(1, "done");
    await store.add(capture("b", "Nightly billing backup failed", "k", { at: store.now }));
    expect(store.statuses).toEqual(["done", "todo"]);
    expect(store.links).toContainEqual({ task: 2, other: 1, kind: "episode" });
  });
});

describe("a task keeps the first repeats and the last", () => {
  const text = "Nightly billing backup failed";
  const repeats = (make) => range(120).map((n) => make(`r${String(n).padStart(3, "0")}`, { at: hour(n / 10) }));

  it("of a capture, one by one or at once", async () => {
    const make = (id, more) => capture(id, text, undefined, more);
    for (const store of [await storeOf(...repeats(make)), await new TestStore().addAtOnce(repeats(make))]) {
      const kept = [...range(REPEATS_KEPT - 2), 118, 119].map((n) => `r${String(n).padStart(3, "0")}`);
      expect(store.groups).toEqual([kept.join(" ")]);
      expect(store.fields(1)).toMatchObject({ opened_at: hour(0), heard_at: hour(11.9) });
      expect(store.dropped).toEqual(Array(120 - REPEATS_KEPT).fill("It is one of many repeats of MU-1."));
    }
  });

  it("and every one that says more", async () => {
    const all = repeats((id, more) => capture(id, text, undefined, more));
    Object.assign(all[70], { urgency: "critical" });
    Object.assign(all[80], { due: "2027-03-02" });
    Object.assign(all[90], { author: "ravi" });
    const store = await storeOf(...all);
    expect(store.groups).toEqual([expect.stringContaining("r070 r080 r090 r118 r119")]);
    expect(store.fields(1)).toMatchObject({ urgency: "critical", due: "2027-03-02" });
  });

  it.each([
    ["alerts of a group", (id, more) => alert(id, text, { ...more, group: "g" })],
    [
      "messages, which may be answered",
      (id, more) => chat(id, "The billing export is failing", { ...more, author: "cron" }),
    ],
    [
      "captures in words of their own",
      (id, more) => capture(id, `${text}${".".repeat(Number(id.slice(1)))}`, undefined, more),
    ],
  ])("but all %s", async (_, make) => {
    const store = await new TestStore().addAtOnce(repeats(make));
    expect([store.groups.length, store.dropped]).toEqual([1, []]);
  });

  it("and a reply to any of many that came at once finds their task", async () => {
    const copies = repeats((id, more) => chat(id, "The billing export is failing", { ...more, author: "cron" }));
    const store = await new TestStore().addAtOnce([
      ...copies,
      chat("z", "Same here", { thread: "r080", at: hour(13) }),
    ]);
    expect(store.groups).toEqual([[...copies.map(({ id }) => id), "z"].join(" ")]);
  });
});

describe("private mail", () => {
  const secret = (id, text, to = "mina") => mail(id, text, { private: true, to: [to], author: "sam@example.org" });
  const urgent = "Can you fix shop/cart#12 urgently, by tomorrow?";

  it("joins a shared task in either order, and adds nothing to it", async () => {
    const { lead: _, ...alone } = (await storeOf(totals)).fields(1);
    for (const order of permutations([totals, secret("s", urgent)])) {
      const store = await storeOf(...order);
      const [task] = store.tasks.values();
      expect([store.groups, task.owner]).toEqual([["s shop/cart#12"], null]);
      expect(store.fields(task.id)).toMatchObject(alone);
    }
  });

  it("never joins another member's", async () => {
    const text = "Can you send the signed vendor contract?";
    expect(await groupsOf(secret("a", text), secret("b", text, "ravi"), secret("c", text))).toEqual(["a c", "b"]);
  });

  it("neither joins nor links two shared tasks", async () => {
    const bridge = secret(
      "s",
      "Can you fix shop/cart#12? The invoice export is failing for annual plans since shop/cart#13.",
    );
    for (const order of permutations([
      totals,
      banner,
      bridge,
      chat("m", "The invoice export is failing for annual plans"),
    ])) {
      const store = await storeOf(...order);
      expect([...store.tasks.values()].filter(({ owner }) => owner === null)).toHaveLength(3);
      expect(store.links).toEqual([]);
    }
  });
});

describe("the board", () => {
  it("stays empty for an import from one tracker", async () => {
    const store = await storeOf(totals);
    expect(store.boardFor(await store.candidatesOf(banner)).tasks).toEqual([]);
  });

  it("has few and short keys, however long the signal", async () => {
    const body = Array.from(
      { length: 100_000 },
      (_, n) => `see LOG-${n} https://example.com/issues/${"x".repeat(40)}`,
    ).join(" ");
    const keys = (await new TestStore().candidatesOf(issue("i".repeat(5000), "Log", { body }))).flatMap(indexKeys);
    expect(keys.length).toBeLessThan(25);
    expect(keys.filter((key) => key.length >= 200)).toEqual([]);
  });

  it("gives the same tasks slice by slice as all at once", async () => {
    const number = fc.integer({ min: 1, max: 5 });
    const topic = fc.constantFrom("invoice export", "login form on db-1", "login form on db-2", "checkout");
    const signal = fc
      .tuple(
        fc.nat(10),
        number,
        number,
        topic,
        fc.constantFrom(0, 1, 2, 30, 200, 600),
        fc.constantFrom("open", "open", "done"),
      )
      .map(([shape, n, m, thing, hours, state]) => (id) => {
        const at = hour(hours);
        return [
          issue(`a/b#${n}`, `The ${thing} fails`, { at, state, blocked_by: [`#${m}`], author: "sam" }),
          issue(`JOB-${n}`, `The ${thing} fails`, { at, state, source: "jira", links: [`a/b#${m}`] }),
          pull(`a/b#1${n}`, "Mend it", { at, state, body: `Fixes ${m > 3 ? "MU-" : "#"}${m}`, reviewers: ["mina"] }),
          alert(`A-${n}`, `The ${thing} is down`, {
            at,
            state,
            urgency: "critical",
            links: [`JOB-${m}`],
            group: m > 3 ? "g" : undefined,
          }),
          chat(`t${n}`, `The ${thing} is failing`, { at, author: "sam" }),
          chat(id, `@ravi can you look into ${m > 3 ? "MU-" : "#"}${n}?`, { at }),
          chat(id, `@mina can you review #1${n}?`, { at, thread: `t${m}` }),
          chat(id, "Done", { at, thread: `t${n}` }),
          chat(id, `@ravi can you fix the ${thing}?`, { at, thread: `t${n}` }),
          mail(id, `The ${thing} is failing, can you fix JOB-${n}?`, {
            at,
            private: true,
            to: [m > 2 ? "mina" : "ravi"],
          }),
          capture(id, `The ${thing} is failing`, m > 2 ? `k${n}` : undefined, { at }),
        ][shape];
      });
    const outcome = ({ rows, links, tasks }) => ({
      rows,
      tasks,
      links: links.map((link) => JSON.stringify(link)).sort(),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(signal, { minLength: 8, maxLength: 25 }), async (makers) => {
        const signals = [
          ...new Map(
            makers.map((make, n) => make(`s${n}`)).map((it) => [isTalk(it) ? it.id : `${it.id} ${it.at}`, it]),
          ).values(),
        ];
        const candidates = await new TestStore().matched(signals);
        const sliced = new TestStore();
        for (const slice of Map.groupBy(candidates, ({ signal, at }) => `${signal} ${at}`).values())
          sliced.place(slice);
        expect(outcome(sliced)).toEqual(outcome(new TestStore().place(candidates)));
      }),
      { seed: 1, numRuns: 150, endOnFailure: true },
    );
  });
});
