import { isForm, signedIn, type Webhook } from "../webhook.ts";

export { shapes } from "../github/read.ts";

export const webhook: Webhook = {
  title: "Gitea or Forgejo webhook",
  setup:
    "In the repository, open Settings > Webhooks > Add Webhook > Gitea. Paste the URL and the secret, and pick all events. A private address must be in the server's ALLOWED_HOST_LIST.",
  /** Of a form, Gitea signs the decoded payload, where GitHub signs what it sends. */
  check(request, secret) {
    const { header, body } = request;
    const signed = isForm(body) ? Buffer.from(new URLSearchParams(body.toString()).get("payload") ?? "") : body;
    const name = header("X-Forgejo-Signature") ? "X-Forgejo-Signature" : "X-Gitea-Signature";
    return signedIn(name)({ ...request, body: signed }, secret);
  },
};
