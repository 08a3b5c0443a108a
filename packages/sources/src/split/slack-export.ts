import { basename, dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { MusterError, messageOf } from "@muster/schema";
import { wellFormed } from "../draft.ts";
import { Fields } from "../fields.ts";
import { decode } from "../intake.ts";
import { limits } from "../limits.ts";
import { asLatin1 } from "../text.ts";
import type { Entry } from "./entry.ts";

type Hints = Record<string, string>;

interface Workspace {
  names: Map<string, string>;
  /** By the name of a conversation's folder. */
  conversations: Map<string, Hints>;
}

const DAY_FILE = /^\d{4}-\d\d-\d\d\.json$/;
const PRIVATE_LISTS = ["groups.json", "dms.json", "mpims.json"];
const DESCRIPTIONS =
  /^(users|org_users|channels|groups|dms|mpims|integration_logs|canvases|lists|file_conversations|huddle_transcripts|content_flags)\.json$/;

/** Knows the Slack exports among some files, whose messages make sense only with the lists at their export's root. */
export class SlackExports {
  readonly #workspaces = new Map<string, Promise<Workspace>>();

  /** Whether a file only describes an export, and holds no message. */
  async describes(entry: Entry): Promise<boolean> {
    if (!DESCRIPTIONS.test(basename(entry.name)) || !entry.near?.("channels.json")) return false;
    const workspace = await this.#workspace(entry, ".").catch(() => undefined);
    return workspace !== undefined && workspace.conversations.size > 0;
  }

  /** Gives the hints for a part of this file: none, unless it is a day of a conversation. */
  async hintsFor(entry: Entry): Promise<(part: Uint8Array) => Hints> {
    if (!DAY_FILE.test(basename(entry.name)) || !entry.near) return () => ({});
    const { names, conversations } = await this.#workspace(entry, "..");
    const folder = basename(dirname(resolve(entry.name))).normalize();
    const conversation = conversations.get(folder) ?? {
      channel: wellFormed(folder),
      ...(folder.startsWith("mpdm-") && { private: "true" }),
    };
    return (part) => {
      const hints = { ...conversation };
      for (const [id] of asLatin1(part).matchAll(/(?<=["@#])[UWCG][A-Z\d]{2,20}\b/g)) {
        const name = names.get(id);
        if (name) hints[`name:${id}`] = name;
      }
      return hints;
    };
  }

  #workspace(entry: Entry, root: string): Promise<Workspace> {
    const key = resolve(dirname(entry.name), root);
    const workspace = this.#workspaces.get(key) ?? readWorkspace((file) => entry.near?.(`${root}/${file}`));
    this.#workspaces.set(key, workspace);
    return workspace;
  }
}

async function readWorkspace(fileAtRoot: (name: string) => Entry | undefined): Promise<Workspace> {
  const workspace: Workspace = { names: new Map(), conversations: new Map() };
  const lists = ["channels.json", ...PRIVATE_LISTS].filter(fileAtRoot);
  if (lists.length === 0) return workspace;
  for (const file of ["org_users.json", "users.json", ...lists]) {
    for (const item of await readList(fileAtRoot(file))) {
      const [id, name] = [item.text("id"), item.text("name")].map((text) => text && wellFormed(text));
      if (!id || !/^[UWCGD][A-Z\d]+$/.test(id)) continue;
      if (name) workspace.names.set(id, name);
      if (file.endsWith("users.json")) continue;
      const isPrivate =
        PRIVATE_LISTS.includes(file) || ["is_private", "is_im", "is_mpim"].some((flag) => item.is(flag));
      const hints = { channel: id, private: String(isPrivate), ...(name && { channel_name: name }) };
      workspace.conversations.set((name ?? id).normalize(), hints);
    }
  }
  return workspace;
}

/** A list that cannot be read stops its export, since it says which conversations are private. */
async function readList(entry: Entry | undefined): Promise<Fields[]> {
  if (!entry) return [];
  try {
    if (entry.size > limits.uploadUnzippedBytes) throw new Error("it is too large");
    const list: unknown = JSON.parse(decode(await buffer(ReadableStream.from(entry.open()))));
    return new Fields({ list }).list("list");
  } catch (error) {
    throw new MusterError("invalid", `It needs ${entry.name}, which cannot be read: ${messageOf(error)}`);
  }
}
