import type { WebhookType } from "@muster/schema/source-types";
import { alertmanager } from "../alerts/alertmanager.ts";
import { pagerduty } from "../alerts/pagerduty.ts";
import { sentry } from "../alerts/sentry.ts";
import { github } from "../forges/github.ts";
import { gitlab } from "../forges/gitlab.ts";
import { slack } from "../slack/messages.ts";
import { taskpilotPeople } from "../taskpilot/people.ts";
import { taskpilotTalk } from "../taskpilot/talk.ts";
import { taskpilotWork } from "../taskpilot/work.ts";
import { jira } from "../trackers/jira.ts";
import { linear } from "../trackers/linear.ts";
import type { Shape } from "./shape.ts";

/** The first that recognises a record reads it. */
export const shapes: Shape[] = [
  alertmanager,
  pagerduty,
  sentry,
  slack,
  jira,
  linear,
  gitlab,
  taskpilotWork,
  github,
  taskpilotTalk,
  taskpilotPeople,
].flat();

/** A webhook's secret lets its holder send what that sender sends, and not, say, close tasks or add members. */
export const shapesOfSender: Record<WebhookType, Shape[]> = {
  ...{ github, gitlab, slack, jira, linear, alertmanager, pagerduty, sentry },
  gitea: github,
  grafana: alertmanager,
};
