import type { SignalField } from "@muster/schema";
import type { Draft, Fields, Origins, Shape } from "@muster/sources";
import { linearUrgency, meaningOfLabels, stableId, trackerState, unsaidBy } from "@muster/sources";

/** GraphQL gives only the fields that it was asked for. */
const ORIGINS: Origins = {
  body: ["description"],
  state: ["state", "trashed"],
  created: ["createdAt"],
  author: ["creator"],
  url: ["url"],
  assignee: ["assignee"],
  due: ["dueDate"],
  urgency: ["priority", "priorityLabel", "labels"],
  type: ["labels"],
  labels: ["labels"],
  blocked_by: ["inverseRelations"],
};

export const shapes: Shape[] = [
  {
    recognises: (body) =>
      body.has("action", "type") &&
      body.text("organizationId", "webhookId", "webhookTimestamp", "data.createdAt") !== undefined,
    read: readWebhook,
  },
  {
    recognises: (issue) => issue.has("identifier", "title"),
    read(issue) {
      const draft = issueDraft(issue, issue.text("url"), unsaidBy(issue, ORIGINS));
      const comments = issue.list("comments.nodes");
      return [draft, ...comments.map((comment) => commentDraft(comment, comment.text("url"), draft.id))];
    },
  },
];

function readWebhook(body: Fields): Draft[] {
  const data = body.at("data");
  const url = data.text("url") ?? body.text("url");
  const type = body.text("type");
  if (type !== "Issue" && type !== "Comment") return [];
  const draft =
    type === "Issue"
      ? issueDraft(data, url, unsaidByWebhook(data))
      : commentDraft(data, url, placeOf(data.at("issue"), data.text("issue.url") ?? url).id);
  return [body.text("action") === "remove" ? { ...draft, state: "dismissed", at: body.text("createdAt") } : draft];
}

/** A webhook leaves out what is empty, but also all relations, and may give people by their ids alone. */
function unsaidByWebhook(issue: Fields): SignalField[] {
  const assignee = issue.text("assigneeId") ? { assignee: ORIGINS.assignee } : {};
  return unsaidBy(issue, { author: ORIGINS.author, blocked_by: ORIGINS.blocked_by, ...assignee });
}

function placeOf(issue: Fields, url: string | undefined): { id?: string; key?: string } {
  const [, workspace, keyInUrl] = /^https:\/\/linear\.app\/([^/]+)\/issue\/([^/#]+)/.exec(url ?? "") ?? [];
  const key = issue.text("identifier") ?? keyInUrl ?? issue.text("id");
  return { id: workspace ? `${workspace}/${key}` : key, key };
}

function personOf(user: Fields): string | undefined {
  return user.text("email", "name", "displayName");
}

function issueDraft(issue: Fields, url: string | undefined, unsaid: SignalField[]): Draft {
  const { id, key } = placeOf(issue, url);
  const meaning = meaningOfLabels(issue.texts(issue.has("labels.nodes") ? "labels.nodes" : "labels", "name"));
  const state = trackerState({ name: issue.text("state.name", "state"), category: issue.text("state.type") });
  const blockers = issue.list("inverseRelations.nodes").filter((relation) => relation.text("type") === "blocks");
  return {
    ...meaning,
    source: "linear",
    id,
    kind: "issue",
    title: issue.text("title"),
    body: issue.text("description"),
    at: issue.text("updatedAt", "createdAt"),
    state: issue.is("trashed") ? "dismissed" : state,
    created: issue.text("createdAt"),
    author: personOf(issue.at("creator")),
    url,
    assignee: personOf(issue.at("assignee")),
    due: issue.text("dueDate"),
    urgency: linearUrgency(issue.text("priority", "priorityLabel")) ?? meaning.urgency,
    keys: [key, ...issue.texts("previousIdentifiers")],
    blocked_by: blockers.map((relation) => relation.text("issue.identifier")),
    provenance: { stable: stableId("issue", issue.text("id")), unsaid },
  };
}

function commentDraft(comment: Fields, url: string | undefined, thread: unknown): Draft {
  return {
    source: "linear",
    id: comment.text("id"),
    kind: "message",
    body: comment.text("body") ?? "(no text)",
    at: comment.text("updatedAt", "createdAt"),
    author: personOf(comment.at("user", "externalUser")),
    url,
    thread,
    automated: Boolean(comment.get("botActor")) && !comment.at("user", "externalUser").value,
  };
}
