import type { Delivery, Reading } from "@muster/schema";
import type { PollerType, SourceType, WebhookType } from "@muster/schema/source-types";
import { readWithShapes } from "@muster/sources";
import type { Shape } from "@muster/sources/intake";
import { mapValues, uniq } from "es-toolkit";
import { alertmanager } from "./alertmanager/index.ts";
import type { Connector, Poller } from "./connector.ts";
import { folder } from "./folder/index.ts";
import { gitea } from "./gitea/index.ts";
import { github } from "./github/index.ts";
import { gitlab } from "./gitlab/index.ts";
import { grafana } from "./grafana/index.ts";
import { ics } from "./ics/index.ts";
import { imap } from "./imap/index.ts";
import { jira } from "./jira/index.ts";
import { linear } from "./linear/index.ts";
import { pagerduty } from "./pagerduty/index.ts";
import { sentry } from "./sentry/index.ts";
import { slack } from "./slack/index.ts";
import { taskpilot } from "./taskpilot/index.ts";
import type { Sender } from "./webhook.ts";

/** The first whose shapes recognise a record reads it. After a change, run "npm run reference". */
const connectors: Connector[] = [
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
];

const allShapes = uniq(connectors.flatMap(({ shapes = [] }) => shapes));

export const senders: Record<WebhookType, SourceType & Sender & { shapes: Shape[] }> = Object.assign(
  {},
  ...connectors.map(({ webhooks = {}, shapes = [] }) => mapValues(webhooks, (webhook) => ({ ...webhook, shapes }))),
);

export const pollers: Record<PollerType, Poller> = Object.assign({}, ...connectors.map(({ pollers }) => pollers));

/** Reads a file, a part of one or a webhook's body, of any format or service. */
export function readDelivery(delivery: Delivery, { zone }: { zone: string }): Promise<Reading> {
  const sender = delivery.hints?.sender as WebhookType | undefined;
  // A webhook's secret lets its holder send what that sender sends, and not, say, close tasks or add members.
  return readWithShapes(delivery, zone, sender ? (senders[sender]?.shapes ?? []) : allShapes);
}
