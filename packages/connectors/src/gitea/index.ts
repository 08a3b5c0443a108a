import type { Connector } from "../connector.ts";
import { shapes } from "../github/read.ts";
import { type Check, isForm, signedIn } from "../webhook.ts";

/** Of a form, Gitea signs the decoded payload, where GitHub signs what it sends. */
const check: Check = (request, secret) => {
  const { header, body } = request;
  const signed = isForm(body) ? Buffer.from(new URLSearchParams(body.toString()).get("payload") ?? "") : body;
  const name = header("X-Forgejo-Signature") ? "X-Forgejo-Signature" : "X-Gitea-Signature";
  return signedIn(name)({ ...request, body: signed }, secret);
};

export const gitea: Connector = {
  shapes,
  webhooks: {
    gitea: {
      title: "Gitea or Forgejo webhook",
      setup:
        "In the repository, open Settings > Webhooks > Add Webhook > Gitea. Paste the URL and the secret, and pick all events. A private address must be in the server's ALLOWED_HOST_LIST.",
      check,
    },
  },
};
