import type { Pollers } from "../poller.ts";
import { signedIn, type Webhook } from "../webhook.ts";

export { shapes } from "./read.ts";

export const webhook: Webhook = {
  title: "Jira webhook",
  setup:
    "Open Settings > System > WebHooks > Create. Paste the URL and the secret, and pick the issue and comment events.",
  check: signedIn("X-Hub-Signature", "sha256="),
};

export const pollers: Pollers = {
  "jira-poll": {
    title: "Jira Cloud or Data Center",
    every: 300,
    asks: "a Jira token",
    settings: {
      url: { about: "the site", example: "https://shop.atlassian.net", shape: "address" },
      email: { about: "the token's account, for Jira Cloud only", example: "mina@example.com", optional: true },
      projects: {
        about: "project keys; without them, what is or was assigned to you",
        example: "SHOP,OPS",
        optional: true,
        shape: /^\w+(?:[ ,]+\w+)*$/,
      },
    },
    setup: "For Cloud, make an API token at id.atlassian.com. For Data Center, make a personal access token.",
    load: async () => (await import("./poll.ts")).pollJira,
  },
};
