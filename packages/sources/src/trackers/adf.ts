import type { Fields } from "../json/fields.ts";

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
export function jiraText(node: Fields): string {
  if (typeof node.value === "string") return node.value;
  const frame = frames.get(node.text("type"));
  const inner = node.text("text", "attrs.text", "attrs.url") ?? node.list("content").map(jiraText).join("");
  const link = node.texts("marks", "attrs.href").find((href) => href !== inner);
  if (frame) return `${frame[0]}${inner.trimEnd()}${frame[1]}`;
  return link ? `${inner} (${link})` : inner;
}
