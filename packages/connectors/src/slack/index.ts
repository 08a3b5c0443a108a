import { attempt } from "es-toolkit";
import { apiAt, type Connector } from "../connector.ts";
import { type Check, checkSignature, checkTime, hmac } from "../webhook.ts";
import { shapes } from "./read.ts";

const check: Check = (request, secret) => {
  const time = request.header("X-Slack-Request-Timestamp");
  const signature = hmac(secret, `v0:${time}:`, request.body).toString("hex");
  return checkSignature(request, "X-Slack-Signature", `v0=${signature}`) ?? checkTime(request, Number(time) * 1000);
};

function handshake(body: Buffer): object | undefined {
  if (!body.includes('"url_verification"')) return undefined;
  const [, parsed] = attempt(() => JSON.parse(body.toString()));
  return parsed?.type === "url_verification" ? { challenge: parsed.challenge } : undefined;
}

export const slack: Connector = {
  shapes,
  webhooks: {
    slack: {
      title: "Slack Events",
      asks: "the app's signing secret",
      setup:
        "At api.slack.com/apps, the signing secret is under Basic Information. Once Muster has it, paste the URL under Event Subscriptions, subscribe to message.channels and message.im, and invite the app to your channels.",
      check,
      handshake,
    },
  },
  pollers: {
    "slack-poll": {
      title: "Slack channels",
      every: 300,
      asks: "the app's OAuth token",
      settings: {
        channels: {
          about: "channel names; without them, all that the app is in",
          example: "ops,support",
          optional: true,
        },
        url: apiAt("https://slack.com/api"),
      },
      setup:
        "At api.slack.com/apps, give an app channels:read, channels:history, groups:read, groups:history and users:read. Install it, and invite it to your channels.",
      load: async () => (await import("./poll.ts")).pollSlack,
    },
  },
};
