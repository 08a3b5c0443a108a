export interface SourceSetting {
  about: string;
  example?: string;
  default?: string;
  optional?: boolean;
}

/** All that the CLI or the page needs to ask for a source, and to say how to connect it. */
export interface SourceType {
  title: string;
  /** Seconds between polls, by default. A webhook has none. */
  every?: number;
  /** The credential to ask for. A webhook with none gets a secret that Muster makes. */
  asks?: string;
  settings?: Record<string, SourceSetting>;
  /** What to do at the other end. */
  setup: string;
}

export type WebhookType = keyof typeof webhookTypes;
export type PollerType = keyof typeof pollerTypes;
export type SourceTypeName = WebhookType | PollerType;

export function isWebhook(type: SourceTypeName): type is WebhookType {
  return type in webhookTypes;
}

// The rest is written by "npm run reference", from packages/connectors.

// biome-ignore format: a type to a line
const webhookTypes = {
  "github": {"title":"GitHub webhook","setup":"In the repository or organization, open Settings > Webhooks > Add webhook. Paste the URL and the secret, and pick issues, issue comments, pull requests, pull request reviews, pushes and workflow runs."},
  "gitlab": {"title":"GitLab webhook","setup":"In the project or group, open Settings > Webhooks. Paste the URL, and the secret as Secret token. Pick push, comment, issue, merge request and pipeline events."},
  "gitea": {"title":"Gitea or Forgejo webhook","setup":"In the repository, open Settings > Webhooks > Add Webhook > Gitea. Paste the URL and the secret, and pick all events. A private address must be in the server's ALLOWED_HOST_LIST."},
  "slack": {"title":"Slack Events","asks":"the app's signing secret","setup":"At api.slack.com/apps, the signing secret is under Basic Information. Once Muster has it, paste the URL under Event Subscriptions, subscribe to message.channels and message.im, and invite the app to your channels."},
  "jira": {"title":"Jira webhook","setup":"Open Settings > System > WebHooks > Create. Paste the URL and the secret, and pick the issue and comment events."},
  "linear": {"title":"Linear webhook","asks":"the webhook's signing secret","setup":"Open Settings > API > New webhook, paste the URL, and pick issues and comments. Linear shows the secret."},
  "alertmanager": {"title":"Alertmanager","setup":"In a receiver's webhook_configs, set url to the URL and http_config.authorization.credentials to the secret."},
  "grafana": {"title":"Grafana alerts","setup":"Under Alerting > Contact points, add a Webhook. Paste the URL, and the secret as Authorization Header - Credentials."},
  "pagerduty": {"title":"PagerDuty","asks":"the subscription's secret","setup":"Open Integrations > Generic Webhooks (v3) > New Webhook and paste the URL. PagerDuty shows the secret once."},
  "sentry": {"title":"Sentry","asks":"the integration's client secret","setup":"Under Settings > Custom Integrations, create an internal one. Paste the URL as Webhook URL, give it read access to issues, and tick issue. Sentry then shows the client secret."},
};

// biome-ignore format: a type to a line
const pollerTypes = {
  "github-repo": {"title":"A GitHub repository","every":120,"asks":"a GitHub token","settings":{"repo":{"about":"the repository","example":"shop/cart"},"url":{"about":"the address of the API","default":"https://api.github.com"}},"setup":"Make a token that may read issues and pull requests, under Settings > Developer settings."},
  "github-mine": {"title":"What GitHub has assigned to me or awaits my review","every":120,"asks":"a GitHub token","settings":{"url":{"about":"the address of the API","default":"https://api.github.com"}},"setup":"Make a token that may read issues and pull requests, under Settings > Developer settings."},
  "jira-poll": {"title":"Jira Cloud or Data Center","every":300,"asks":"a Jira token","settings":{"url":{"about":"the site","example":"https://shop.atlassian.net"},"email":{"about":"the token's account, for Jira Cloud only","example":"mina@example.com","optional":true},"projects":{"about":"project keys; without them, what is or was assigned to you","example":"SHOP,OPS","optional":true}},"setup":"For Cloud, make an API token at id.atlassian.com. For Data Center, make a personal access token."},
  "linear-poll": {"title":"Linear issues","every":300,"asks":"a Linear API key","settings":{"teams":{"about":"team keys; all teams without them","example":"ENG,OPS","optional":true},"url":{"about":"the address of the API","default":"https://api.linear.app"}},"setup":"Make a personal API key with read access, under Settings > Security & access."},
  "slack-poll": {"title":"Slack channels","every":300,"asks":"the app's OAuth token","settings":{"channels":{"about":"channel names; without them, all that the app is in","example":"ops,support","optional":true},"url":{"about":"the address of the API","default":"https://slack.com/api"}},"setup":"At api.slack.com/apps, give an app channels:read, channels:history, groups:read, groups:history and users:read. Install it, and invite it to your channels."},
  "imap": {"title":"A mailbox, over IMAP","every":120,"asks":"the mailbox's password","settings":{"host":{"about":"the IMAP server","example":"imap.example.com"},"user":{"about":"the account","example":"mina@example.com"},"port":{"about":"993 for TLS, or another for STARTTLS","default":"993"},"mailbox":{"about":"the folder to read","default":"INBOX"}},"setup":"Gmail, iCloud and Fastmail need an app password. Muster only reads, and leaves mail unread."},
  "ics": {"title":"A calendar's address","every":900,"asks":"the calendar's secret address","setup":"Google calls it the secret address in iCal format. In Outlook and iCloud, publish the calendar."},
  "folder": {"title":"A watched folder","every":10,"settings":{"path":{"about":"the folder, on the worker's machine","example":"/srv/inbox"}},"setup":"Save files of any format that Muster reads there. They are never moved or changed."},
};

export const sourceTypes: Record<SourceTypeName, SourceType> = { ...webhookTypes, ...pollerTypes };
