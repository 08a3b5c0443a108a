import { type Draft, Fields, type Intake, paragraphs, type Shape } from "@muster/sources";
import { attempt } from "es-toolkit";
import { apiAt, type Pollers } from "../poller.ts";
import { checkSignature, checkTime, hmac, type Webhook } from "../webhook.ts";

function handshake(body: Buffer): object | undefined {
  if (!body.includes('"url_verification"')) return undefined;
  const [, parsed] = attempt(() => JSON.parse(body.toString()));
  return parsed?.type === "url_verification" ? { challenge: parsed.challenge } : undefined;
}

export const webhook: Webhook = {
  title: "Slack Events",
  asks: "the app's signing secret",
  setup:
    "At api.slack.com/apps, the signing secret is under Basic Information. Once Muster has it, paste the URL under Event Subscriptions, subscribe to message.channels and message.im, and invite the app to your channels.",
  check(request, secret) {
    const time = request.header("X-Slack-Request-Timestamp");
    const signature = hmac(secret, `v0:${time}:`, request.body).toString("hex");
    return checkSignature(request, "X-Slack-Signature", `v0=${signature}`) ?? checkTime(request, Number(time) * 1000);
  },
  handshake,
};

export const pollers: Pollers = {
  "slack-poll": {
    title: "Slack channels",
    every: 300,
    asks: "the app's OAuth token",
    settings: {
      channels: {
        about: "channel names; without them, all that the app is in",
        example: "ops,support",
        optional: true,
      },
      url: apiAt("https://slack.com/api"),
    },
    setup:
      "At api.slack.com/apps, give an app channels:read, channels:history, groups:read, groups:history and users:read. Install it, and invite it to your channels.",
    load: async () => (await import("./poll.ts")).pollSlack,
  },
};

interface Channel {
  id: string | undefined;
  name?: string;
  /** Unknown, unless the record or its export says so: a private channel's id looks like a public one's. */
  private: boolean | undefined;
}

/** The other subtypes are Slack's own notices, such as who joined. */
const WRITTEN_BY_PEOPLE = new Set([undefined, "thread_broadcast", "file_share", "file_comment", "me_message"]);
const UNKNOWN_CHANNEL =
  "Nothing says that this channel is public, so its messages are private. Give the whole export, or add --shared.";
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/**
 * A message from an export or from `conversations.history` does not say where it is. The hints `channel` (its id),
 * `channel_name` and `private` do, and a hint `name:ID` names a user or a channel.
 */
export const shapes: Shape[] = [
  {
    recognises: (body) => body.text("type") === "event_callback",
    read: (body, intake) => readEvent(body.at("event"), intake),
  },
  { recognises: (body) => /^(url_verification|app_rate_limited)$/.test(body.text("type") ?? ""), read: () => [] },
  {
    recognises: (message) => message.has("ts") && (message.text("type") === "message" || message.has("text")),
    read(message, intake) {
      const { channel = message.text("channel.id", "channel"), channel_name: name, private: hidden } = intake.hints;
      // A search result describes its channel.
      const stated = hidden ?? message.get("channel.is_private");
      const known = { true: true, false: false }[String(stated)] ?? privacyOfType(message);
      const place = { id: channel, name, private: isDirect(channel) || known };
      if (place.private === undefined) intake.warn(UNKNOWN_CHANNEL);
      const messages = [message, ...message.list("slackdump_thread_replies")];
      return messages.flatMap((one) => readMessage(one, place, intake));
    },
  },
];

function isDirect(channel: string | undefined): boolean {
  return /^D[A-Z\d]+$/.test(channel ?? "");
}

/** An `app_mention` has no type. */
function privacyOfType(event: Fields): boolean | undefined {
  const type = event.text("channel_type");
  return type === undefined ? undefined : type !== "channel";
}

function readEvent(event: Fields, intake: Intake): Draft[] {
  if (!/^(message|app_mention)$/.test(event.text("type") ?? "")) return [];
  const id = event.text("channel");
  return readMessage(event, { id, private: isDirect(id) || privacyOfType(event) }, intake);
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
      private: channel.private ?? true,
      provenance: { guarded: channel.private === undefined, unsaid: channel.name ? [] : ["labels"] },
    },
  ];
}

/** A person's attachments are link previews, and not their words, unless they pass a message on. A bot's are its message. */
function textOf(message: Fields, isBot: boolean): string {
  const text = message.text("text");
  const passedOn = message.list("attachments").filter((part) => part.is("is_share"));
  if (text && !isBot) return paragraphs(text, ...passedOn.map((part) => part.text("text")));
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
