import { apiAt, type Pollers } from "../poller.ts";
import { signedIn, type Webhook } from "../webhook.ts";

export { shapes } from "./read.ts";

const githubAccess = {
  every: 120,
  asks: "a GitHub token",
  setup: "Make a token that may read issues and pull requests, under Settings > Developer settings.",
};
const githubApi = apiAt("https://api.github.com");

export const webhook: Webhook = {
  title: "GitHub webhook",
  setup:
    "In the repository or organization, open Settings > Webhooks > Add webhook. Paste the URL and the secret, and pick issues, issue comments, pull requests, pull request reviews, pushes and workflow runs.",
  check: signedIn("X-Hub-Signature-256", "sha256="),
};

export const pollers: Pollers = {
  "github-repo": {
    ...githubAccess,
    title: "A GitHub repository",
    settings: { repo: { about: "the repository", example: "shop/cart", shape: /^[\w-]+\/[\w.-]+$/ }, url: githubApi },
    load: async () => (await import("./poll.ts")).pollGithubRepo,
  },
  "github-mine": {
    ...githubAccess,
    title: "What GitHub has assigned to me or awaits my review",
    settings: { url: githubApi },
    load: async () => (await import("./poll.ts")).pollGithubMine,
  },
};
