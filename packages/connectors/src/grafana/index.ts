import { authorized, checkSignature, checkTime, hmac, signedIn, type Webhook } from "../webhook.ts";

export { shapes } from "../alertmanager/index.ts";

export const webhook: Webhook = {
  title: "Grafana alerts",
  setup:
    "Under Alerting > Contact points, add a Webhook. Paste the URL, and the secret as Authorization Header - Credentials.",
  /** Its timestamp header has no default name, so the manual names one. */
  check(request, secret) {
    const name = "X-Grafana-Alerting-Signature";
    const time = request.header("X-Grafana-Alerting-Timestamp");
    if (!request.header(name)) return authorized(request, secret);
    if (!time) return signedIn(name)(request, secret);
    return (
      checkSignature(request, name, hmac(secret, `${time}:`, request.body).toString("hex")) ??
      checkTime(request, Number(time) * 1000)
    );
  },
  repeatsItself: true,
  alerting: true,
};
