import { apiAt, type Pollers } from "../poller.ts";
import { checkTime, type HookRequest, signedIn, type Webhook } from "../webhook.ts";

export { shapes } from "./read.ts";

/** Only the time in the body is signed. Inside a JSON string its quotes would be escaped, so no text can pose as it. */
function sentAt({ body }: HookRequest): number {
  const at = body.lastIndexOf('"webhookTimestamp"');
  return Number(/^"\w+"\s*:\s*(\d+)/.exec(body.toString("latin1", at, at + 60))?.[1]);
}

export const webhook: Webhook = {
  title: "Linear webhook",
  asks: "the webhook's signing secret",
  setup: "Open Settings > API > New webhook, paste the URL, and pick issues and comments. Linear shows the secret.",
  check: (request, secret) => signedIn("Linear-Signature")(request, secret) ?? checkTime(request, sentAt(request), 60),
};

export const pollers: Pollers = {
  "linear-poll": {
    title: "Linear issues",
    every: 300,
    asks: "a Linear API key",
    settings: {
      teams: { about: "team keys; all teams without them", example: "ENG,OPS", optional: true },
      url: apiAt("https://api.linear.app"),
    },
    setup: "Make a personal API key with read access, under Settings > Security & access.",
    load: async () => (await import("./poll.ts")).pollLinear,
  },
};
