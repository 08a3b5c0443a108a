import type { StableId } from "@muster/schema";
import type { Draft, Fields, Intake, Origins, Shape } from "@muster/sources";
import { facts, paragraphs, stableId, trackerState, unsaidBy, urgencyOf } from "@muster/sources";

interface Place {
  id: string;
  url?: string;
  stable?: StableId;
  /** Whether it has a security level. A comment's event does not say, nor does a search for other fields. */
  guarded?: boolean;
}

/** A search gives only the fields that it was asked for. */
const ORIGINS: Origins = {
  body: ["description"],
  state: ["status", "resolution"],
  created: ["created"],
  author: ["reporter", "creator"],
  assignee: ["assignee"],
  due: ["duedate"],
  urgency: ["priority"],
  type: ["issuetype"],
  estimate_minutes: ["timeestimate", "timeoriginalestimate"],
  labels: ["labels", "components"],
  links: ["issuelinks"],
  blocked_by: ["issuelinks"],
};

const GATEWAY = "api.atlassian.com/";

/** An answer through Atlassian's gateway names the gateway as its site. The hint `site` gives the real address. */
export const shapes: Shape[] = [
  { recognises: (body) => body.has("webhookEvent") || body.has("issue.key", "issue.fields"), read: readWebhook },
  { recognises: (issue) => issue.has("key", "fields"), read: readIssue },
];

function readWebhook(body: Fields, intake: Intake): Draft[] {
  const issue = body.at("issue");
  if (!issue.value) return [];
  const event = body.text("webhookEvent") ?? "";
  const place = placeOf(issue, intake);
  const comments = body.list("comment").flatMap((comment) => commentDrafts(comment, place));
  // A comment's event holds only a few of its issue's fields, which must not replace the rest.
  const drafts = event.startsWith("comment_") ? comments : [issueDraft(issue, place), ...comments];
  if (!event.endsWith("_deleted")) return drafts;
  return drafts.map((draft) => ({ ...draft, state: "dismissed", at: body.text("timestamp") }));
}

function readIssue(issue: Fields, intake: Intake): Draft[] {
  const place = placeOf(issue, intake);
  const comments = issue.list("fields.comment.comments").flatMap((comment) => commentDrafts(comment, place));
  return [issueDraft(issue, place), ...comments];
}

function placeOf(issue: Fields, { hints }: Intake): Place {
  const key = issue.text("key") ?? "";
  const stated = issue.text("self")?.split("/rest/")[0];
  const guarded = issue.has("fields.security") ? Boolean(issue.get("fields.security")) : undefined;
  if (!stated) return { id: key, guarded };
  const address = stated.includes(`//${GATEWAY}`) ? (hints.site ?? stated) : stated;
  const site = address.replace(/^https?:\/\//, "");
  const stable = stableId("issue", issue.text("id") ?? /\/(\d+)$/.exec(issue.text("self") ?? "")?.[1], site);
  return {
    id: `${site}/${key}`,
    url: `${address}/browse/${key}`,
    stable: stable && site.startsWith(GATEWAY) ? { ...stable, gateway: true } : stable,
    guarded,
  };
}

function personOf(account: Fields): string | undefined {
  return account.text("displayName", "emailAddress", "name");
}

function issueDraft(issue: Fields, { id, url, stable, guarded }: Place): Draft {
  const fields = issue.at("fields");
  const links = fields.list("issuelinks");
  const blocks = (link: Fields): boolean =>
    /blocked by/i.test(link.text("type.inward") ?? "") && link.has("inwardIssue");
  return {
    id,
    url,
    source: "jira",
    kind: "issue",
    title: fields.text("summary"),
    body: paragraphs(
      jiraText(fields.at("description")).trim(),
      facts({ Environment: jiraText(fields.at("environment")) }),
    ),
    at: fields.text("updated", "created"),
    state: trackerState({
      name: fields.text("status.name"),
      category: fields.text("status.statusCategory.key"),
      resolution: fields.text("resolution.name"),
    }),
    created: fields.text("created"),
    author: personOf(fields.at("reporter", "creator")),
    assignee: personOf(fields.at("assignee")),
    due: fields.text("duedate"),
    urgency: urgencyOf(fields.text("priority.name")),
    type: fields.text("issuetype.name"),
    estimate_minutes: Number(fields.text("timeestimate", "timeoriginalestimate") ?? 0) / 60,
    labels: [...fields.texts("labels"), ...fields.texts("components", "name")],
    keys: [issue.text("key")],
    links: links.filter((link) => !blocks(link)).map((link) => link.text("inwardIssue.key", "outwardIssue.key")),
    blocked_by: links.filter(blocks).map((link) => link.text("inwardIssue.key")),
    private: guarded,
    provenance: { stable, unsaid: unsaidBy(fields, ORIGINS), guarded },
  };
}

function commentDrafts(comment: Fields, { id, url, guarded }: Place): Draft[] {
  const body = jiraText(comment.at("body")).trim();
  if (!body) return [];
  // To a group or role, which the team may not be.
  const isRestricted = Boolean(comment.get("visibility")) || guarded;
  return [
    {
      source: "jira",
      id: `${id}/comment-${comment.text("id")}`,
      kind: "message",
      body,
      at: comment.text("updated", "created"),
      author: personOf(comment.at("author")),
      url: url && `${url}?focusedCommentId=${comment.text("id")}`,
      thread: id,
      automated: comment.text("author.accountType") === "app",
      private: isRestricted,
      provenance: { guarded: isRestricted },
    },
  ];
}

/** What goes before and after the text of a node in Atlassian's document format. */
const frames = new Map<string | undefined, [string, string]>([
  ["paragraph", ["", "\n\n"]],
  ["heading", ["## ", "\n\n"]],
  ["codeBlock", ["```\n", "\n```\n\n"]],
  ["hardBreak", ["", "\n"]],
  ["listItem", ["- ", "\n"]],
  ["taskItem", ["- ", "\n"]],
  ["bulletList", ["", "\n"]],
  ["orderedList", ["", "\n"]],
  ["tableHeader", ["", " | "]],
  ["tableCell", ["", " | "]],
  ["tableRow", ["", "\n"]],
  ["blockCard", ["", "\n\n"]],
]);

/** The text of a Jira field, which version 2 of the API gives as a string and version 3 as a tree. */
function jiraText(node: Fields): string {
  if (typeof node.value === "string") return node.value;
  const frame = frames.get(node.text("type"));
  const inner = node.text("text", "attrs.text", "attrs.url") ?? node.list("content").map(jiraText).join("");
  const link = node.texts("marks", "attrs.href").find((href) => href !== inner);
  if (frame) return `${frame[0]}${inner.trimEnd()}${frame[1]}`;
  return link ? `${inner} (${link})` : inner;
}
