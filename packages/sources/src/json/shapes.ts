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
