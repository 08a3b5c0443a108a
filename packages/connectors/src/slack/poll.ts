import { after, type Instant, MusterError } from "@muster/schema";
import { jsonOf, request, type Service } from "../http.ts";
import { jsonParts, LOOK_BACK, namesIn, OVERLAP, type Page, type Part, type Poll } from "../poller.ts";

interface Channel {
  id: string;
  name: string;
  is_private: boolean;
}

interface Message {
  ts: string;
  edited?: { ts: string };
  latest_reply?: string;
}

interface Cursor {
  /** By channel: all that was said before this time has been read. */
  read: Record<string, Instant>;
  /** By user id, so that each is looked up once. */
  names: Record<string, string>;
}

interface Reply {
  ok: boolean;
  error?: string;
  needed?: string;
  response_metadata?: { next_cursor?: string };
  channels?: Channel[];
  messages?: Message[];
  user?: { name: string };
}

type Slack = Poll<{ url: string; channels?: string }, Cursor>;

export async function* pollSlack(poll: Slack): AsyncGenerator<Page<Cursor>> {
  const { settings, secret, signal, now, cursor = { read: {}, names: {} } } = poll;
  const service = { url: settings.url, credentials: { authorization: `Bearer ${secret}` }, signal };
  const wanted = namesIn(settings.channels?.replaceAll("#", "").toLowerCase());
  const lists = pagesOf(service, "users.conversations", { types: "public_channel,private_channel" });
  const joined = (await Array.fromAsync(lists)).flatMap(({ channels = [] }) => channels);

  for (const channel of joined.filter(({ name }) => !wanted.length || wanted.includes(name))) {
    const since = cursor.read[channel.id];
    for await (const messages of newMessages(service, channel.id, since ?? after(now, -LOOK_BACK), now)) {
      yield { parts: await partsOf(service, channel, messages, cursor), cursor, imported: !since };
    }
    cursor.read[channel.id] = after(now, -OVERLAP);
    yield { parts: [], cursor };
  }
  const missing = wanted.filter((name) => !joined.some((channel) => channel.name === name));
  if (missing.length || !joined.length) {
    const channels = missing.map((name) => `#${name}`).join(", ") || "a channel";
    throw new MusterError("not_found", `Invite the app to ${channels}.`);
  }
}

/** A channel's history has no replies, so recent messages are listed again to see whose threads have grown. */
async function* newMessages(service: Service, id: string, since: Instant, now: Instant): AsyncGenerator<Message[]> {
  const from = Date.parse(since) / 1000;
  const oldest = Math.min(from, (Date.parse(now) - LOOK_BACK) / 1000).toFixed(6);
  const isNew = ({ ts, edited }: Message): boolean => Number(edited?.ts ?? ts) >= from;
  for await (const { messages = [] } of pagesOf(service, "conversations.history", { channel: id, oldest })) {
    const news = messages.filter(isNew);
    for (const { ts } of messages.filter(({ latest_reply }) => Number(latest_reply) >= from)) {
      for await (const thread of pagesOf(service, "conversations.replies", { channel: id, ts })) {
        news.push(...(thread.messages ?? []).filter((reply) => reply.ts !== ts && isNew(reply)));
      }
    }
    if (news.length) yield news;
  }
}

async function partsOf(service: Service, channel: Channel, messages: Message[], { names }: Cursor): Promise<Part[]> {
  const { name, is_private } = channel;
  const hints: Record<string, string> = { channel: channel.id, channel_name: name, private: String(is_private) };
  for (const [id] of JSON.stringify(messages).matchAll(/(?<="user":"|<@)[UW][A-Z\d]{2,20}\b/g)) {
    names[id] ??= (await call(service, "users.info", { user: id })).user?.name ?? id;
    hints[`name:${id}`] = names[id];
  }
  return jsonParts(`#${name}`, messages, hints);
}

async function* pagesOf(service: Service, method: string, query: Record<string, string>): AsyncGenerator<Reply> {
  let cursor: string | undefined;
  do {
    const reply = await call(service, method, { ...query, limit: "200", ...(cursor && { cursor }) });
    yield reply;
    cursor = reply.response_metadata?.next_cursor;
  } while (cursor);
}

/** Slack reports a failure with the status 200. A user or a thread that has gone is none. */
async function call(service: Service, method: string, query: Record<string, string>): Promise<Reply> {
  const reply = jsonOf<Reply>(await request(service, `/${method}?${new URLSearchParams(query)}`));
  if (reply.ok || /^(?:user_not_(?:found|visible)|thread_not_found)$/.test(reply.error ?? "")) return reply;
  const advice = reply.needed ? ` Give the app the scope ${reply.needed}.` : "";
  throw new MusterError("unavailable", `Slack answers ${method} with ${reply.error}.${advice}`);
}
