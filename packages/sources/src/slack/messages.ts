import type { Draft } from "../draft.ts";
import type { Intake } from "../intake.ts";
import { Fields } from "../json/fields.ts";
import type { Shape } from "../json/shape.ts";
import { paragraphs } from "../markdown.ts";

interface Channel {
  id: string | undefined;
  name?: string;
  private: boolean;
}

/** The other subtypes are Slack's own notices, such as who joined. */
const WRITTEN_BY_PEOPLE = new Set([undefined, "thread_broadcast", "file_share", "file_comment", "me_message"]);
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/**
 * A message from an export or from `conversations.history` does not say where it is. The hints `channel` (its id),
 * `channel_name` and `private` do, and a hint `name:ID` names a user or a channel.
 */
export const slack: Shape[] = [
  {
    recognises: (body) => body.text("type") === "event_callback",
    read: (body, intake) => readEvent(body.at("event"), intake),
  },
  { recognises: (body) => /^(url_verification|app_rate_limited)$/.test(body.text("type") ?? ""), read: () => [] },
  {
    recognises: (message) => message.has("ts") && (message.text("type") === "message" || message.has("text")),
    read(message, intake) {
      const { channel = message.text("channel.id", "channel"), channel_name: name, private: hidden } = intake.hints;
      return readMessage(message, { id: channel, name, private: hidden === "true" || isDirect(channel) }, intake);
    },
  },
];

function isDirect(channel: string | undefined): boolean {
  return /^D[A-Z\d]+$/.test(channel ?? "");
}

function readEvent(event: Fields, intake: Intake): Draft[] {
  if (!/^(message|app_mention)$/.test(event.text("type") ?? "")) return [];
  const id = event.text("channel");
  const direct = isDirect(id) || /^(im|mpim|group|app_home)$/.test(event.text("channel_type") ?? "");
  return readMessage(event, { id, private: direct }, intake);
}

function readMessage(message: Fields, channel: Channel, intake: Intake): Draft[] {
  if (message.text("subtype") === "message_deleted") {
    const before = message.at("previous_message", "original").value ?? {};
    const ts = message.text("deleted_ts", "original.ts");
    const remains = new Fields({ ...before, ts, text: "(deleted)", attachments: [], files: [] });
    return drafts(remains, channel, intake).map((draft) => ({ ...draft, state: "dismissed", at: message.text("ts") }));
  }
  // An export logs each edit beside the message, which already has the last text.
  if (message.has("original")) return [];
  return drafts(message.has("message.ts") ? message.at("message") : message, channel, intake);
}

function drafts(message: Fields, channel: Channel, intake: Intake): Draft[] {
  const nameOf = (id: string): string | undefined => intake.hints[`name:${id}`];
  const isBot = Boolean(message.text("bot_id"));
  const body = plainText(textOf(message, isBot), nameOf).trim();
  if (!body) return [];
  const idOf = (ts: string | undefined): string => [channel.id, ts].filter(Boolean).join("/");
  const user = message.text("user", "comment.user");
  return [
    {
      source: "slack",
      id: idOf(message.text("ts")),
      kind: "message",
      body,
      at: message.text("edited.ts", "ts"),
      author: (user && nameOf(user)) ?? message.text("user_profile.name", "bot_profile.name", "username") ?? user,
      thread: idOf(message.text("thread_ts", "ts")),
      labels: [channel.name && `#${channel.name}`],
      automated: isBot || !WRITTEN_BY_PEOPLE.has(message.text("subtype")),
      private: channel.private,
    },
  ];
}

/** A person's attachments are link previews, and not their words. A bot's are its message. */
function textOf(message: Fields, isBot: boolean): string {
  const text = message.text("text");
  if (text && !isBot) return text;
  const attachments = message
    .list("attachments")
    .map((part) => paragraphs(part.text("pretext"), part.text("title"), part.text("text")) || part.text("fallback"));
  const blocks = text ?? message.texts("blocks", "text.text").join("\n");
  return (
    paragraphs(blocks, attachments.filter(Boolean).join("\n\n")) || message.texts("files", "title", "name").join(", ")
  );
}

function plainText(text: string, nameOf: (id: string) => string | undefined): string {
  return text
    .replace(/<([@#!]?)([^<>]+)>/g, (_, sigil: string, inner: string) => {
      const [target = "", label] = inner.split("|", 2);
      if (sigil === "!") return label ?? `@${target}`;
      if (sigil) return sigil + (nameOf(target) ?? (label || target));
      return label && !target.endsWith(label) ? `${label} (${target})` : target.replace(/^mailto:/, "");
    })
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}
