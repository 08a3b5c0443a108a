import { describe, expect, it } from "vitest";
import { matching, scripted } from "../extract/judge.fixture.ts";
import { chat, hour, issue, mail, permutations, storeOf, TestStore } from "./fuse.fixture.ts";

const ask = chat("m1", "@ravi can you renew the staging licence?", { author: "mina" });
const reply = (id, text, more = {}) => chat(id, text, { thread: "m1", author: "ravi", at: hour(0.5), ...more });
const renewal = (more) => ({ phrase: "renew the staging licence", ...more });
const judgedBy = (...cues) => new TestStore(scripted(cues));
const placesOf = ({ rows }, id) =>
  [...rows.values()]
    .filter(({ candidate }) => candidate.source_id === id)
    .map(({ candidate, task }) => [candidate.slot, task]);

describe("a finding keeps its slot and its task", () => {
  it("when a reply adds to its evidence", async () => {
    const store = await judgedBy(renewal({ deadline: "by Friday", level: "high" })).add(ask);
    const before = placesOf(store, "m1");
    await store.add(reply("m2", "It runs out, so by Friday"));
    expect([placesOf(store, "m1"), store.groups]).toEqual([before, ["m1 m2"]]);
    expect(store.fields(1)).toMatchObject({ title: "Renew the staging licence", due: "2027-03-05", urgency: "high" });
  });

  it("when a reply gives it a better title", async () => {
    const store = await judgedBy({ phrase: "no seats left" }).add(chat("m1", "The staging licence has no seats left"));
    const before = placesOf(store, "m1");
    store.judge = scripted([{ phrase: "buy ten more seats", evidence: ["no seats left"] }]);
    await store.add(reply("m2", "We have to buy ten more seats"));
    expect([placesOf(store, "m1"), store.groups]).toEqual([before, ["m1 m2"]]);
    expect(store.fields(1).title).toBe("Buy ten more seats");
  });

  it("when its message is edited", async () => {
    const store = await storeOf(ask);
    const before = placesOf(store, "m1");
    await store.add({ ...ask, body: "@noor could you extend our test subscription?", at: hour(0.5) });
    expect(placesOf(store, "m1")).toEqual(before);
    expect(store.fields(1)).toMatchObject({ title: "Extend our test subscription", assignee: "noor", status: "todo" });
  });
});

it("a title takes its topic from another message, in either order", async () => {
  const signals = [chat("m1", "The slow export came up again"), reply("m2", "@noor can you open a ticket?")];
  for (const order of permutations(signals)) {
    const store = await judgedBy({ phrase: "open a ticket", topic: "slow export" }).add(...order);
    expect([store.groups, store.fields(1).title]).toEqual([["m1 m2"], "Open a ticket: slow export"]);
  }
});

describe("a finding that the judge takes back", () => {
  const joke = reply("m2", "That was a joke");
  const takingBack = (phrase) => judgedBy({ phrase, evidence: ["a joke"], probability: 0.1 });
  const outage = chat("m1", "Checkout is down");

  it("is withdrawn", async () => {
    expect((await takingBack("renew the staging licence").add(ask, joke)).statuses).toEqual(["dismissed"]);
  });

  it("returns to its task when the judge finds it again", async () => {
    const store = await judgedBy(
      renewal({ evidence: ["I mean it"] }),
      renewal({ evidence: ["a joke"], probability: 0.1 }),
    ).add(ask, joke);
    expect((await store.add(reply("m3", "No, I mean it", { at: hour(0.7) }))).statuses).toEqual(["todo"]);
  });

  it("stays if it is critical", async () => {
    expect((await takingBack("Checkout is down").add(outage, joke)).statuses).toEqual(["todo"]);
  });

  it("stays if a member has touched its task", async () => {
    const store = await takingBack("renew the staging licence").add(ask);
    store.tasks.get(1).touched_at = hour(0.2);
    expect((await store.add(joke)).statuses).toEqual(["todo"]);
  });

  it("is withdrawn though critical, if its author has edited it away", async () => {
    expect((await storeOf(outage, { ...outage, body: "Wrong channel", at: hour(0.5) })).statuses).toEqual([
      "dismissed",
    ]);
  });
});

describe("when its conversation says done", () => {
  const done = reply("m2", "Done");
  const settling = (probability) =>
    judgedBy(renewal({ evidence: ["Done"], state: "done", probability }), renewal({ probability: 0.65 }));
  const sure = (probability) => judgedBy(renewal({ evidence: ["Done"], state: "done", probability }));

  it.each([0.65, 0.99])("a task in the inbox closes, at a probability of %d", async (probability) => {
    const store = await settling(probability).add(ask);
    expect(store.statuses).toEqual(["triage"]);
    expect((await store.add(done)).statuses).toEqual(["done"]);
  });

  it.each([0.65, 0.99])("a task in the queue is probably done, at a probability of %d", async (probability) => {
    const store = await sure(probability).add(ask, done);
    expect(store.fields(1)).toMatchObject({ status: "todo", probably_done: true });
  });

  it("a task in the inbox that a member has touched stays open", async () => {
    const store = await settling(0.65).add(ask);
    store.tasks.get(1).touched_at = hour(0.2);
    expect((await store.add(done)).statuses).toEqual(["triage"]);
  });

  it("an outage is probably done", async () => {
    const store = judgedBy({ phrase: "Checkout is down", evidence: ["back up"], level: "live", state: "done" });
    await store.add(chat("m1", "Checkout is down"), reply("m2", "Rolled back, we're back up"));
    expect(store.fields(1)).toMatchObject({ status: "todo", probably_done: true });
  });

  it("work that arrives with its answer makes no task", async () => {
    expect((await sure(0.99).addAtOnce([ask, done])).groups).toEqual([]);
  });
});

describe("a dismissed finding", () => {
  const dismissed = async (...cues) => (await judgedBy(...cues).add(ask)).setStatus(1, "dismissed");

  it("stays dismissed when its conversation goes on", async () => {
    const store = await dismissed(renewal({ evidence: ["Any news"], level: "high" }));
    await store.add(reply("m2", "Any news on that?", { at: hour(2) }), reply("m3", "Thanks", { at: hour(3) }));
    expect(store.statuses).toEqual(["dismissed"]);
  });

  it("stays dismissed when a reply names an owner", async () => {
    const store = await dismissed(renewal({ owner: "I'll", form: "speaker" }));
    expect((await store.add(reply("m2", "I'll take it", { author: "noor", at: hour(2) }))).statuses).toEqual([
      "dismissed",
    ]);
  });

  it("does not silence other work in its thread", async () => {
    const store = await dismissed();
    await store.add(reply("m2", "@noor can you roll back the billing release?", { at: hour(2) }));
    expect(store.statuses).toEqual(["dismissed", "todo"]);
  });
});

describe("a match", () => {
  const told = chat("m", "The invoice export is failing");
  const [first, second] = [issue("1", "Bills cannot be downloaded"), issue("2", "Billing run hangs")];
  const scoring = (ofFirst, ofSecond) =>
    new TestStore(scripted([], (...texts) => (texts.join().includes("downloaded") ? ofFirst : ofSecond)));

  it("joins two wordings that begin with the same word", async () => {
    const filed = issue("1", "Invoices cannot be downloaded");
    expect((await scoring(0.99, 0).add(filed, told)).groups).toEqual(["1 m"]);
  });

  it("that is only possible joins nothing", async () => {
    expect((await scoring(0.55, 0).add(first, told)).groups).toEqual(["1", "m"]);
  });

  it("joins the clearly better of two rivals, and only links two that fit as well", async () => {
    expect((await scoring(0.8, 0.99).add(first, second, told)).groups).toEqual(["1", "2 m"]);
    const store = await scoring(0.9, 0.9).add(first, second, told);
    expect([store.groups, store.links.map(({ kind }) => kind)]).toEqual([
      ["1", "2", "m"],
      ["related", "related"],
    ]);
  });

  it("does not join what the judge told apart in one conversation", async () => {
    const store = await new TestStore(matching(/./)).add(ask, reply("m2", "The invoice export is failing"));
    expect(store.groups).toEqual(["m1", "m2"]);
  });

  it("does not join the reviews of two people", async () => {
    const reviews = ["ravi", "noor"].map((name) => chat(name, `@${name} can you review the pricing draft?`));
    expect((await new TestStore(matching(/./)).add(...reviews)).groups).toEqual(["noor", "ravi"]);
  });

  it("of shared work is not decided by private work that fits better", async () => {
    const secrets = [..."abcdef"].map((id) => mail(id, "The secret export is failing", { private: true, to: [id] }));
    const likeness = (a, b) => ([a, b].includes(told.body) ? (`${a} ${b}`.includes("secret") ? 0.99 : 0.8) : 0);
    const store = await new TestStore(scripted([], likeness)).add(first, ...secrets, told);
    expect(store.groups).toContainEqual(expect.stringMatching(/^1 .*m$/));
    expect(store.fields(1)).toMatchObject({ title: first.title });
  });

  it("with private work does not join two shared tasks", async () => {
    const secret = mail("s", "The secret export is failing", { private: true, to: ["mina"] });
    const judge = scripted([], (a, b) => (`${a} ${b}`.includes("secret") ? 0.99 : 0));
    for (const order of permutations([first, secret, told])) {
      const store = await new TestStore(judge).add(...order);
      expect([[...store.tasks.values()].filter(({ owner }) => owner === null).length, store.links]).toEqual([2, []]);
    }
  });
});

describe("in a meeting in chat", () => {
  const said = (...texts) => texts.map((text, at) => chat(`m${at + 1}`, text, { author: "nora", at: hour(at / 10) }));

  it("the same few words about two matters join nothing", async () => {
    const judge = scripted([
      { phrase: "slow export", evidence: ["Who takes it?"] },
      { phrase: "login loop", evidence: ["Who takes it?"] },
    ]);
    const { read } = judge;
    judge.read = async (conversation) =>
      (await read(conversation)).map((it) => ({ ...it, evidence: [it.phrase.passage, it.phrase.passage + 1] }));
    const signals = said("Next is the slow export", "Who takes it?", "Next is the login loop", "Who takes it?");
    expect((await new TestStore(judge).addAtOnce(signals)).groups).toEqual(["m1 m2", "m3 m4"]);
  });

  it.each([
    [0.85, ["m1", "m2"]],
    [0.95, ["m1 m2"]],
  ])("two requests that are the same at %d make %j", async (probability, groups) => {
    const signals = said("Can you retest the importer?", "Can you check the upload again?");
    expect((await new TestStore(matching(/./, probability)).addAtOnce(signals)).groups).toEqual(groups);
  });
});
