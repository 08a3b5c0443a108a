import { alertmanager } from "../alertmanager/index.ts";
import type { Connector } from "../connector.ts";
import { authorized, type Check, checkSignature, checkTime, hmac, signedIn } from "../webhook.ts";

/** Its timestamp header has no default name, so the manual names one. */
const check: Check = (request, secret) => {
  const name = "X-Grafana-Alerting-Signature";
  const time = request.header("X-Grafana-Alerting-Timestamp");
  if (!request.header(name)) return authorized(request, secret);
  if (!time) return signedIn(name)(request, secret);
  return (
    checkSignature(request, name, hmac(secret, `${time}:`, request.body).toString("hex")) ??
    checkTime(request, Number(time) * 1000)
  );
};

export const grafana: Connector = {
  shapes: alertmanager.shapes,
  webhooks: {
    grafana: {
      title: "Grafana alerts",
      setup:
        "Under Alerting > Contact points, add a Webhook. Paste the URL, and the secret as Authorization Header - Credentials.",
      check,
      repeatsItself: true,
      alerting: true,
    },
  },
};
