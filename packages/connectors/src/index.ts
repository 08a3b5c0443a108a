import type { Delivery, Reading } from "@muster/schema";
import type { PollerType, WebhookType } from "@muster/schema/source-types";
import { readWithShapes, type Shape } from "@muster/sources";
import { uniq } from "es-toolkit";
import * as alertmanager from "./alertmanager/index.ts";
import * as folder from "./folder/index.ts";
import * as gitea from "./gitea/index.ts";
import * as github from "./github/index.ts";
import * as gitlab from "./gitlab/index.ts";
import * as grafana from "./grafana/index.ts";
import * as ics from "./ics/index.ts";
import * as imap from "./imap/index.ts";
import * as jira from "./jira/index.ts";
import * as linear from "./linear/index.ts";
import * as pagerduty from "./pagerduty/index.ts";
import type { Poller, Pollers } from "./poller.ts";
import * as sentry from "./sentry/index.ts";
import * as slack from "./slack/index.ts";
import * as taskpilot from "./taskpilot/index.ts";
import type { Webhook } from "./webhook.ts";

/** What a service's index.ts may export. Its shapes are its kinds of JSON record, wherever they come from. */
type Connector = { shapes?: Shape[]; webhook?: Webhook; pollers?: Pollers };

/** The first whose shapes recognise a record reads it. After a change, run "npm run reference". */
const connectors: Record<string, Connector> = {
  alertmanager,
  grafana,
  pagerduty,
  sentry,
  slack,
  jira,
  linear,
  gitlab,
  taskpilot,
  github,
  gitea,
  imap,
  ics,
  folder,
};

const allShapes = uniq(Object.values(connectors).flatMap(({ shapes = [] }) => shapes));
const webhooks = Object.entries(connectors).flatMap(([name, { webhook }]) => (webhook ? [[name, webhook]] : []));

export const senders: Record<WebhookType, Webhook> = Object.fromEntries(webhooks);
export const pollers: Record<PollerType, Poller> = Object.assign(
  {},
  ...Object.values(connectors).map((it) => it.pollers),
);

/** Reads a file, a part of one or a webhook's body, of any format or service. */
export function readDelivery(delivery: Delivery, { zone }: { zone: string }): Promise<Reading> {
  const sender = delivery.hints?.sender;
  // A webhook's secret lets its holder send what that sender sends, and not, say, close tasks or add members.
  return readWithShapes(delivery, zone, sender ? (connectors[sender]?.shapes ?? []) : allShapes);
}
