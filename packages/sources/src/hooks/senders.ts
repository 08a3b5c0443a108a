import type { WebhookType } from "@muster/schema/source-types";
import { attempt } from "es-toolkit";
import {
  authorized,
  type Check,
  checkSignature,
  checkTime,
  checkToken,
  type HookRequest,
  hmac,
  signedIn,
} from "./proof.ts";

export interface Sender {
  check: Check;
  /** The answer to a request that only tests the address. */
  handshake?(body: Buffer): object | undefined;
  /**
   * Its bodies don't say when they were sent, so the same bytes again may be news. For any other sender they are a
   * redelivery or a replay. That is surer than a delivery's id, which is seldom signed and not always kept.
   */
  repeatsItself?: boolean;
  /** It tells of outages, so its deliveries go before a backlog of others. */
  alerting?: boolean;
}

const FIVE_MINUTES = 300;

/** Judged by the bytes, since `curl -d` calls JSON a form. */
export function isForm(body: Buffer): boolean {
  return body.toString("latin1", 0, 8) === "payload=";
}

/** GitLab's signing token follows Standard Webhooks, and its secret token is sent as it is. */
const gitlab: Check = (request, secret) => {
  const { header, body } = request;
  if (!secret.startsWith("whsec_")) return checkToken(header("X-Gitlab-Token"), secret);
  const key = Buffer.from(secret.slice("whsec_".length), "base64");
  const time = header("webhook-timestamp");
  const signature = hmac(key, `${header("webhook-id")}.${time}.`, body).toString("base64");
  return (
    checkSignature(request, "webhook-signature", `v1,${signature}`) ??
    checkTime(request, Number(time) * 1000, FIVE_MINUTES)
  );
};

/** Of a form, Gitea signs the decoded payload, where GitHub signs what it sends. */
const gitea: Check = (request, secret) => {
  const { header, body } = request;
  const signed = isForm(body) ? Buffer.from(new URLSearchParams(body.toString()).get("payload") ?? "") : body;
  const name = header("X-Forgejo-Signature") ? "X-Forgejo-Signature" : "X-Gitea-Signature";
  return signedIn(name)({ ...request, body: signed }, secret);
};

const slack: Check = (request, secret) => {
  const time = request.header("X-Slack-Request-Timestamp");
  const signature = hmac(secret, `v0:${time}:`, request.body).toString("hex");
  return (
    checkSignature(request, "X-Slack-Signature", `v0=${signature}`) ??
    checkTime(request, Number(time) * 1000, FIVE_MINUTES)
  );
};

function slackChallenge(body: Buffer): object | undefined {
  if (!body.includes('"url_verification"')) return undefined;
  const [, parsed] = attempt(() => JSON.parse(body.toString()));
  return parsed?.type === "url_verification" ? { challenge: parsed.challenge } : undefined;
}

/** Only the time in the body is signed. Inside a JSON string its quotes would be escaped, so no text can pose as it. */
function linearTime({ body }: HookRequest): number {
  const at = body.lastIndexOf('"webhookTimestamp"');
  return Number(/^"\w+"\s*:\s*(\d+)/.exec(body.toString("latin1", at, at + 60))?.[1]);
}

const linear: Check = (request, secret) =>
  signedIn("Linear-Signature")(request, secret) ?? checkTime(request, linearTime(request), 60);

/** Its timestamp header has no default name, so the manual names one. */
const grafana: Check = (request, secret) => {
  const name = "X-Grafana-Alerting-Signature";
  const time = request.header("X-Grafana-Alerting-Timestamp");
  if (!request.header(name)) return authorized(request, secret);
  if (!time) return signedIn(name)(request, secret);
  return (
    checkSignature(request, name, hmac(secret, `${time}:`, request.body).toString("hex")) ??
    checkTime(request, Number(time) * 1000, FIVE_MINUTES)
  );
};

export const senders: Record<WebhookType, Sender> = {
  github: { check: signedIn("X-Hub-Signature-256", "sha256=") },
  gitlab: { check: gitlab },
  gitea: { check: gitea },
  slack: { check: slack, handshake: slackChallenge },
  jira: { check: signedIn("X-Hub-Signature", "sha256=") },
  linear: { check: linear },
  alertmanager: { check: authorized, repeatsItself: true, alerting: true },
  grafana: { check: grafana, repeatsItself: true, alerting: true },
  pagerduty: { check: signedIn("X-PagerDuty-Signature", "v1="), alerting: true },
  sentry: { check: signedIn("Sentry-Hook-Signature"), repeatsItself: true, alerting: true },
};
