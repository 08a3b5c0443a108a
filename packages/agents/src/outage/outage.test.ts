import { expect, test } from "vitest";
import { workIn } from "../extract/extract.fixture.ts";

const urgencyOf = async (title: string) => (await workIn({ kind: "issue", title }))[0].urgency;

test.each([
  "prod's down again",
  "_checkout_ is _down_",
  "The site is dead",
  "The platform has been unreachable for ten minutes",
  "Production just fell over",
  "The deploy took down production",
  "Login is broken for all users",
  "All writes are failing",
  "None of our customers can log in",
  "Zero orders have gone through since noon",
  "The outage is getting worse",
  "Fixed the typo, but now prod is down",
  "I was at the dentist, just saw that prod is down",
  "prod is down lol",
  "The weather API is down",
  "The risk service is down",
  "Will says the API is down",
  "The API went down after yesterday's deploy",
  "La production est en panne",
  "El sitio está caído",
  "сайт не работает",
  "生产环境宕机了",
  "本番環境がダウンしています",
])("%j is an outage", async (title) => {
  expect(await urgencyOf(title)).toBe("critical");
});

test.each([
  "We had an outage in March",
  "Prod went down in 2019",
  "Thanks all, outage resolved",
  "Signups are down this week",
  "p95 is down 40ms",
  "We went down a rabbit hole",
  "We should shut the old server down",
  "Please add an outage banner to the status page",
  "P0 means drop everything",
  "Customers can't pay with vouchers yet",
  "Can you write a test for the case where the database is down?",
  "Si le site est en panne, appelle-moi",
  "如果宕机了就重启",
])("%j is no outage", async (title) => {
  expect(await urgencyOf(title)).not.toBe("critical");
});

test.each(["Is prod down??", "Is the site down for anyone else?", "I think the site might be down"])(
  "%j is worth a look, and not critical",
  async (title) => {
    expect(await urgencyOf(title)).toBe("high");
  },
);

test("a monitor that says a site is down is heard, unlike an automatic reply to it", async () => {
  const mail = { kind: "email", automated: true, body: "Checked from three places." } as const;
  expect(await workIn({ ...mail, title: "shop.example.com is down" })).toMatchObject([{ urgency: "critical" }]);
  expect(await workIn({ ...mail, title: "Automatic reply: shop.example.com is down" })).toEqual([]);
});

test("no-break spaces do not hide an outage in an issue", async () => {
  const pasted = "Production\u00a0is\u00a0down";
  expect(await workIn({ kind: "issue", title: pasted })).toMatchObject([{ urgency: "critical" }]);
  expect(await workIn({ kind: "issue", title: "Help", body: pasted })).toMatchObject([{ urgency: "critical" }]);
});

test.each([
  "The whole EU region just dropped off",
  "The API is returning 503 for everything",
  "The prod database primary crashed",
  "Payments have stopped going through entirely",
  "Zero successful transactions in the last quarter of an hour",
  "All our customers are seeing a blank screen",
])("%j is an outage by its parts: what, a failure, and how far it reaches", async (title) => {
  expect(await urgencyOf(title)).toBe("critical");
});

test("a failure of unknown reach is no outage", async () => {
  expect(await urgencyOf("Orders stopped coming in a while ago")).toBe("medium");
});

test.each([
  "All endpoints now return errors in the same shape",
  "The API rejects all requests when the token is missing",
  "We lost the prod access form",
  "The staging cluster is completely unresponsive",
])("%j has such parts, and is no outage", async (title) => {
  expect(await urgencyOf(title)).not.toBe("critical");
});

test.each(["Prod just went belly up", "login page is a blank white screen for all users"])(
  "%j fits no rule, and is still heard as an outage",
  async (title) => {
    expect(await urgencyOf(title)).toBe("critical");
  },
);

test.each(["Production has completely seized up for everyone", "Nobody at our company can open the portal"])(
  "%j may be an outage, and is high",
  async (title) => {
    expect(await urgencyOf(title)).toBe("high");
  },
);

test.each([
  "prod is not offline",
  "If the whole site is frozen for everyone, call me",
  "The platform was inaccessible for everyone",
  "prod deploy done",
])("%j has the sound of an outage, and is none", async (title) => {
  expect(await urgencyOf(title)).toBe("medium");
});

test("a failure that one customer meets every time is not one that everyone meets", async () => {
  expect(await urgencyOf('The checkout fails every time with "Bad Gateway"')).not.toBe("critical");
});

test.each(["The site is down, dev team please look", "@dev the site is down"])(
  "in %j, calling the developers does not make it an outage of their environment",
  async (title) => {
    expect(await urgencyOf(title)).toBe("critical");
  },
);

test.each([
  "Flight search is down",
  "Parking payments are failing for all customers",
  "The doctor portal is down",
  "The podcast API is down",
  "The risk calculator is down",
])("%j is an outage, though another trade's words are in it", async (title) => {
  expect(await urgencyOf(title)).toBe("critical");
});
