import { createHmac } from "node:crypto";
import type { WebhookType } from "@muster/schema/source-types";
import { describe, expect, test } from "vitest";
import { senders } from "./index.ts";

const SENT = 1_700_000_000;
const BODY = `{"text":"é \\"webhookTimestamp\\":1","webhookTimestamp":${SENT}000}`;
const mac = (text: string) => createHmac("sha256", "key").update(text).digest("hex");

interface Example {
  type: WebhookType;
  headers: Record<string, string>;
  body?: string;
  secret?: string;
  sent?: number;
  /** A token, which says nothing of the body. */
  token?: boolean;
}

function faultOf({ type, headers, body = BODY, secret = "key", sent = SENT }: Example) {
  const header = (name: string) => new Headers(headers).get(name) ?? "";
  return senders[type].check({ body: Buffer.from(body), header, arrived: sent * 1000 }, secret);
}

const timed: Record<string, Example> = {
  "Slack's published example": {
    type: "slack",
    secret: "8f742231b10e8888abcd99yyyzzz85a5",
    sent: 1531420618,
    body: "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c",
    headers: {
      "x-slack-request-timestamp": "1531420618",
      "x-slack-signature": "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
    },
  },
  "the Standard Webhooks example, from GitLab": {
    type: "gitlab",
    secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
    sent: 1614265330,
    body: '{"test": 2432232314}',
    headers: {
      "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
      "webhook-timestamp": "1614265330",
      "webhook-signature": "v1,b2xk v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
    },
  },
  Linear: { type: "linear", headers: { "linear-signature": mac(BODY) } },
  "Grafana with a timestamp": {
    type: "grafana",
    headers: { "x-grafana-alerting-timestamp": `${SENT}`, "x-grafana-alerting-signature": mac(`${SENT}:${BODY}`) },
  },
};

const form = new URLSearchParams({ payload: BODY }).toString();
const basic = `Basic ${btoa("anyone:key")}`;

const untimed: Record<string, Example> = {
  "GitHub's published example": {
    type: "github",
    secret: "It's a Secret to Everybody",
    body: "Hello, World!",
    headers: { "x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17" },
  },
  "Jira's published example": {
    type: "jira",
    secret: "It's a Secret to Everybody",
    body: "Hello World!",
    headers: { "x-hub-signature": "sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9" },
  },
  "a form from GitHub": { type: "github", body: form, headers: { "x-hub-signature-256": `sha256=${mac(form)}` } },
  "a form from Gitea": { type: "gitea", body: form, headers: { "x-gitea-signature": mac(BODY) } },
  Forgejo: { type: "gitea", headers: { "x-forgejo-signature": mac(BODY) } },
  "PagerDuty with two secrets": { type: "pagerduty", headers: { "x-pagerduty-signature": `v1=00,v1=${mac(BODY)}` } },
  Sentry: { type: "sentry", headers: { "sentry-hook-signature": mac(BODY) } },
  "Grafana's signature": { type: "grafana", headers: { "x-grafana-alerting-signature": mac(BODY) } },
  "Grafana's password": { type: "grafana", token: true, headers: { authorization: basic } },
  "Alertmanager's token": { type: "alertmanager", token: true, headers: { authorization: "Bearer key" } },
  "GitLab's token": { type: "gitlab", token: true, headers: { "x-gitlab-token": "key" } },
};

describe.each(Object.entries({ ...timed, ...untimed }))("%s", (_, example) => {
  test("passes as it was sent", () => expect(faultOf(example)).toBeUndefined());

  test("is refused without its proof, or with another secret", () => {
    expect(faultOf({ ...example, headers: {} })).toMatch(/has no/);
    expect(faultOf({ ...example, secret: example.secret?.replace(/.$/, "0") ?? "other" })).toMatch(/another secret/);
  });

  if (!example.token) {
    test("is refused with one byte more", () =>
      expect(faultOf({ ...example, body: `${example.body ?? BODY} ` })).toMatch(/does not fit/));
  }
});

test.each(Object.entries(timed))("%s is refused when it is too old or too new", (_, example) => {
  const late = (seconds: number) => faultOf({ ...example, sent: (example.sent ?? SENT) + seconds });
  expect([late(59), late(-59)]).toEqual([undefined, undefined]);
  expect([late(301), late(-301)]).toEqual([expect.stringMatching(/replay/), expect.stringMatching(/replay/)]);
});
