import { expect, test } from "vitest";
import { workIn } from "../extract/extract.fixture.ts";

const urgenciesIn = (body: string) => workIn({ body }).map(({ urgency }) => urgency);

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
])("%j is an outage", (body) => {
  expect(urgenciesIn(body)).toEqual(["critical"]);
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
])("%j is no outage", (body) => {
  expect(urgenciesIn(body)).not.toContain("critical");
});

test.each(["Is prod down??", "Is the site down for anyone else?", "I think the site might be down"])(
  "%j is worth a look, and not critical",
  (body) => {
    expect(urgenciesIn(body)).toEqual(["high"]);
  },
);

test("a monitor that says a site is down is heard, unlike an automatic reply to it", () => {
  const mail = { kind: "email", automated: true, body: "Checked from three places." } as const;
  expect(workIn({ ...mail, title: "shop.example.com is down" })).toMatchObject([{ urgency: "critical" }]);
  expect(workIn({ ...mail, title: "Automatic reply: shop.example.com is down" })).toEqual([]);
});

test("an outage in a mail that is handed over with a short note is not lost", () => {
  const body = "Can you handle this?\n\n----- Forwarded message -----\nFrom: a@example.com\n\nOur production is down.";
  expect(workIn({ kind: "email", title: "Fwd: Errors", body, to: ["mina@example.com"] })).toMatchObject([
    { title: "Our production is down", urgency: "critical", assignee: "mina@example.com" },
  ]);
});

test("work that follows an outage is not critical for its mail's old subject", () => {
  const mail = { kind: "email", title: "Re: Production is down", body: "Could you send the RCA by Friday?" } as const;
  expect(workIn(mail)).toMatchObject([{ title: "Send the RCA", urgency: "high" }]);
});

test("no-break spaces do not hide an outage in an issue", () => {
  const pasted = "Production\u00a0is\u00a0down";
  expect(workIn({ kind: "issue", title: pasted })).toMatchObject([{ urgency: "critical" }]);
  expect(workIn({ kind: "issue", title: "Help", body: pasted })).toMatchObject([{ urgency: "critical" }]);
});

test.each([
  "The whole EU region just dropped off",
  "The API is returning 503 for everything",
  "The prod database primary crashed",
  "Payments have stopped going through entirely",
  "Zero successful transactions in the last quarter of an hour",
  "All our customers are seeing a blank screen",
])("%j is an outage by its parts: what, a failure, and how far it reaches", (body) => {
  expect(urgenciesIn(body)).toEqual(["critical"]);
});

test("a failure of unknown reach is a task, and no outage", () => {
  expect(urgenciesIn("Orders stopped coming in a while ago")).toEqual(["medium"]);
});

test.each([
  "All endpoints now return errors in the same shape",
  "The API rejects all requests when the token is missing",
  "We lost the prod access form",
  "The staging cluster is completely unresponsive",
])("%j has such parts, and is no outage", (body) => {
  expect(urgenciesIn(body)).not.toContain("critical");
});

test.each(["reminder: renew the monitoring contract", "TODO for me: file the audit evidence"])("%j is work", (body) => {
  expect(workIn({ body })).toHaveLength(1);
});

test.each(["Prod just went belly up", "login page is a blank white screen for all users"])(
  "%j fits no rule, and is still heard as an outage",
  (body) => {
    expect(urgenciesIn(body)).toEqual(["critical"]);
  },
);

test.each(["Production has completely seized up for everyone", "Nobody at our company can open the portal"])(
  "%j may be an outage, and waits in triage, from chat or from a mail's subject",
  (text) => {
    const waiting = [{ role: "report", title: text, urgency: "high", starts_in: "triage" }];
    expect(workIn({ body: text })).toMatchObject(waiting);
    expect(workIn({ kind: "email", title: text, body: "See the screenshot." })).toMatchObject(waiting);
  },
);

test.each([
  "prod is not offline",
  "If the whole site is frozen for everyone, call me",
  "The platform was inaccessible for everyone",
  "prod deploy done",
])("%j has the sound of an outage, and makes no task", (body) => {
  expect(workIn({ body })).toEqual([]);
});

test("a failure that one customer meets every time is not one that everyone meets", () => {
  expect(urgenciesIn('The checkout fails every time with "Bad Gateway"')).not.toContain("critical");
});

test.each(["The site is down, dev team please look", "@dev the site is down"])(
  "in %j, calling the developers does not make it an outage of their environment",
  (body) => {
    expect(urgenciesIn(body)).toContain("critical");
  },
);

test.each([
  "Flight search is down",
  "Parking payments are failing for all customers",
  "The doctor portal is down",
  "The podcast API is down",
  "The risk calculator is down",
])("%j is an outage, though another trade's words are in it", (body) => {
  expect(urgenciesIn(body)).toEqual(["critical"]);
});
