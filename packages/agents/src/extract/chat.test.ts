import { describe, expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";
import { scripted } from "./judge.fixture.ts";

const judged = (...cues) => ({ judge: scripted(cues) });

describe("a verdict", () => {
  test("gives a request its title, its owner, its deadline and its quote", async () => {
    const quote = "@mina could you look into the slow export on staging by Friday?";
    expect(await findingsOf({ body: `${quote} It keeps timing out` })).toMatchObject([
      {
        role: "request",
        title: "Look into the slow export on staging",
        assignee: "mina",
        due: "2027-01-08",
        quote,
        judge: "scripted",
      },
    ]);
  });

  test("skips the inbox if it is sure, waits there if it is likely, and is otherwise nothing", async () => {
    const at = (probability) =>
      findingsOf({ body: "Someone should oil the gate" }, judged({ phrase: "oil the gate", probability }));
    expect(await at(0.99)).toMatchObject([{ role: "request", starts_in: "todo" }]);
    expect(await at(0.65)).toMatchObject([{ role: "request", starts_in: "triage" }]);
    expect(await at(0.1)).toMatchObject([{ role: "remark" }]);
  });

  test("of an outage skips the inbox, though it is only likely", async () => {
    const outage = judged({ phrase: "Checkout is down", level: "live", type: "incident", probability: 0.65 });
    expect(await findingsOf({ body: "Checkout is down" }, outage)).toMatchObject([
      { role: "report", type: "incident", urgency: "critical", starts_in: "todo" },
    ]);
  });

  test.each([
    ["high", undefined, "high"],
    ["normal", undefined, "medium"],
    ["low", undefined, "low"],
    ["high", "low", "low"],
  ])("at the level %s, where the source says %s, is %s", async (level, stated, urgency) => {
    const message = { body: "Please oil the gate", urgency: stated };
    expect(await workIn(message, judged({ phrase: "oil the gate", level }))).toMatchObject([{ urgency }]);
  });

  test("on a fault is a report, unless its words ask for something", async () => {
    const body = "The export is broken. Please fix the avatar upload.";
    const found = await workIn({ body }, judged({ phrase: "fix the avatar upload", type: "bug" }));
    expect(found.map(({ role }) => role)).toEqual(["report", "request"]);
  });

  test.each([
    ["open a ticket", "slow export", "Open a ticket: slow export"],
    ["profile the slow export", "slow export", "Profile the slow export"],
    ["db-1 needs a reboot (again", undefined, "db-1 needs a reboot again"],
  ])("on %j, about %j, has the title %j", async (phrase, topic, title) => {
    const body = `We have a slow export. So ${phrase}, I guess.`;
    expect(await workIn({ body }, judged({ phrase, topic }))).toMatchObject([{ title }]);
  });
});

describe("an owner", () => {
  const ownersIn = async (cue, ...messages) =>
    (await workIn(messages, judged({ phrase: "oil the gate", ...cue }))).flatMap(({ assignee }) => assignee ?? []);

  test.each([
    ["I'll oil the gate", "I'll", "speaker", ["dana"]],
    ["Ravi, please oil the gate", "Ravi", "named", ["Ravi"]],
    ["Can you oil the gate when you get a chance @jo", "you", "addressee", ["jo"]],
    ["Thanks @jo. Can you oil the gate?", "you", "addressee", []],
    ["@here please oil the gate", "@here", "named", []],
  ])("of %j, pointed to by %j", async (body, owner, form, expected) => {
    expect(await ownersIn({ owner, form }, { body })).toEqual(expected);
  });

  test("who is only called 'you' is the one who answers", async () => {
    const thread = [{ body: "Can you oil the gate?" }, { body: "Sure", author: "jo" }];
    expect(await ownersIn({ owner: "you", form: "addressee" }, ...thread)).toEqual(["jo"]);
  });

  test("who is called by a first name is the speaker of that name", async () => {
    const thread = [{ body: "Ravi, please oil the gate" }, { body: "Sure", author: "ravi.rao" }];
    expect(await ownersIn({ owner: "Ravi" }, ...thread)).toEqual(["ravi.rao"]);
  });

  test("keeps an accent that is stored as a separate character", async () => {
    expect(await workIn({ body: "@rene\u0301e can you rotate the keys" })).toMatchObject([{ assignee: "ren\u00e9e" }]);
  });
});

test("a deadline counts from the message that names it", async () => {
  const thread = [{ body: "Please oil the gate", at: "2027-01-02T10:00:00.000Z" }, { body: "Will do, tomorrow" }];
  const found = await workIn(thread, judged({ phrase: "oil the gate", deadline: "tomorrow" }));
  expect(found).toMatchObject([{ due: undefined }, { due: "2027-01-06", supports: true }]);
});

describe("other languages", () => {
  test.each([
    ["@jo kannst du bitte das Zertifikat erneuern?", /^Das Zertifikat erneuern/, "jo"],
    ["@jo peux-tu relancer la sauvegarde ?", /^Relancer la sauvegarde/, "jo"],
    ["¿Puedes revisar la factura de marzo?", /^Revisar la factura/, undefined],
    ["@jo você pode atualizar o contrato?", /^Atualizar o contrato/, "jo"],
    ["@jo пожалуйста, обнови сертификат", /^Обнови сертификат/, "jo"],
    ["@jo 証明書を更新してください", /^証明書を更新$/, "jo"],
    ["@jo 인증서 갱신 부탁드립니다", /^인증서 갱신$/, "jo"],
    ["请修复登录页面", /^修复登录页面$/, undefined],
  ])("%j is a request", async (body, title, assignee) => {
    expect(await workIn({ body })).toMatchObject([
      { role: "request", title: expect.stringMatching(title), assignee, starts_in: assignee ? "todo" : "triage" },
    ]);
  });

  test.each([
    "La production est en panne",
    "El sitio está caído",
    "сайт не работает",
    "生产环境宕机了",
    "本番環境がダウンしています",
  ])("%j is an outage", async (body) => {
    expect(await workIn({ body })).toMatchObject([{ role: "report", urgency: "critical", starts_in: "todo" }]);
  });

  test.each(["Si le site est en panne, appelle-moi", "如果宕机了就重启", "请问几点开会", "잘 부탁드립니다"])(
    "%j holds no work",
    async (body) => {
      expect(await workIn({ body })).toEqual([]);
    },
  );

  test("a known form replaces what the judge made of it", async () => {
    const found = await workIn(
      { body: "Kannst du das Zertifikat erneuern?" },
      judged({ phrase: "Kannst du", level: "live" }),
    );
    expect(found).toMatchObject([{ role: "request", urgency: "medium" }]);
  });
});

describe("what is dropped", () => {
  test.each(["> can you rotate the keys?\nnice one", "```\n// can you remove the old handler?\n```"])(
    "what is quoted or pasted: %j",
    async (body) => {
      expect(await findingsOf({ body })).toMatchObject([{ role: "remark" }]);
    },
  );

  test("a bot's chatter, but not its alarm", async () => {
    expect(await findingsOf({ body: "Build 41 is failing on main", author: "ci-bot" })).toMatchObject([
      { dropped: expect.stringMatching(/program/) },
    ]);
    expect(await workIn({ body: "[FIRING] Checkout is down", automated: true })).toMatchObject([
      { urgency: "critical" },
    ]);
  });

  test("not a commit that closes something, though a program sent it", async () => {
    const found = await findingsOf({ body: "Fixes MU-7", closes: ["MU-7"], automated: true });
    expect(found.map(({ dropped }) => dropped)).toEqual([undefined]);
  });

  test.each([
    ["Could you take a look?", /filler/],
    ["@jo can you go?", /letters/],
  ])("%j, with the reason", async (body, reason) => {
    expect(await findingsOf({ body })).toMatchObject([{ dropped: expect.stringMatching(reason) }, { role: "remark" }]);
  });
});
