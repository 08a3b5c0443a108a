import { randomBytes } from "node:crypto";
import { requireMember } from "@muster/agents/directory";
import { checkSourceSecret, readSourceSettings } from "@muster/connectors/settings";
import { MusterError } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { Source, sourceOperations } from "@muster/schema/operations/sources";
import { isWebhook, sourceTypes } from "@muster/schema/source-types";
import type { SourceRow } from "@muster/schema/tables";
import { isEqual, pick } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { onePage } from "../paging.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { seal } from "../secrets.ts";
import { publicUrlOf } from "../settings.ts";
import { loadTeam } from "../team.ts";

function viewOf({ runtime, caller }: Call, source: SourceRow): Source {
  return {
    ...pick(source, ["name", "type", "member", "shared", "every_seconds", "next_poll_at", "status", "refused"]),
    ...pick(source, ["last_success_at", "last_error", "last_error_at"]),
    url: isWebhook(source.type) ? `${publicUrlOf(runtime.settings)}/hooks/${source.name}` : null,
    settings: caller.scope === "admin" || caller.name === source.member ? source.settings : {},
  };
}

function secretFor({ type, secret }: Parsed<"source_add">): string | undefined {
  const { asks } = sourceTypes[type];
  if (asks && !secret) throw new MusterError("invalid", `Give "secret": ${asks}.`);
  if (secret) checkSourceSecret(type, secret);
  return secret ?? (isWebhook(type) ? randomBytes(24).toString("hex") : undefined);
}

export const sourceHandlers: Handlers<typeof sourceOperations> = {
  async source_add(call, input) {
    const { store, runtime, now } = call;
    const { type, name = type, shared } = input;
    const { every, setup } = sourceTypes[type];
    const secret = secretFor(input);
    const member = requireMember(await loadTeam(call), input.member ?? call.actor).name;
    const terms = { type, member, shared, settings: readSourceSettings(type, input.settings) };
    const sealed_secret = secret ? seal(runtime, secret) : null;
    const [every_seconds, next_poll_at] = every ? [input.every_seconds ?? every, now] : [null, null];
    const old = input.replace && (await store.sources.find(name));
    // With only a new credential it goes on from where it was, and so learns what closed while the old one failed.
    const isKept = old && isEqual(pick(old, ["type", "member", "shared", "settings"]), terms);
    if (old && !isKept) await store.sources.remove(name);
    const source = isKept
      ? await store.sources.renew(old.id, sealed_secret, every_seconds, next_poll_at)
      : (await store.sources.insertIfAbsent([{ name, ...terms, sealed_secret, every_seconds, next_poll_at }]))[0];
    if (!source) {
      throw new MusterError("conflict", `A source is already called ${name}. Give another name, or replace it.`);
    }
    await record(call, [{ type: "source.added", data: { name, type } }]);
    return { ...viewOf(call, source), secret: input.secret ? null : (secret ?? null), setup };
  },

  async source_list(call) {
    return onePage((await call.store.sources.all()).map((source) => viewOf(call, source)));
  },

  async source_remove(call, { name }) {
    const removed = await call.store.sources.remove(name);
    if (!removed) throw new MusterError("not_found", `No source is called ${name}. "muster source list" shows them.`);
    await record(call, [{ type: "source.removed", data: { name } }]);
    return null;
  },
};
