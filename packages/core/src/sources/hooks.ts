import { senders } from "@muster/connectors";
import type { HookRequest, Sender } from "@muster/connectors/webhook";
import { MusterError } from "@muster/schema";
import { isWebhook } from "@muster/schema/source-types";
import type { SourceRow } from "@muster/schema/tables/sources";
import type { Runtime } from "../runtime/context.ts";
import { unseal } from "../secrets.ts";
import { Inbox } from "./inbox.ts";

/** Writing to a source's row for each delivery would make them all wait in one line. */
const SUCCESS_NOTED_EVERY = 1000;

interface Hook {
  id: number;
  inbox: Inbox;
  sender: Sender;
  secret: string;
  successNotedAt: number;
  unnotedRefusals: number;
}

/** Takes in webhooks. It remembers each source, and reads it again only when a request does not go through. */
export class Hooks {
  readonly #runtime: Runtime;
  readonly #known = new Map<string, Hook>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Resolves once the delivery is committed, or with the answer to a handshake. */
  async receive(name: string, request: HookRequest): Promise<object | undefined> {
    const known = this.#known.get(name);
    const isRoutine = known && !known.sender.check(request, known.secret) && !known.sender.handshake?.(request.body);
    if (isRoutine && (await known.inbox.add(request.body))) {
      await this.#noteSuccess(known);
      return undefined;
    }

    const hook = await this.#load(name);
    const fault = hook.sender.check(request, hook.secret);
    if (fault) {
      await this.#noteRefusal(hook, fault);
      throw new MusterError("unauthorized", fault);
    }
    const answer = hook.sender.handshake?.(request.body);
    if (!answer && !(await hook.inbox.add(request.body))) return this.receive(name, request);
    await this.#noteSuccess(hook);
    return answer;
  }

  async #load(name: string): Promise<Hook> {
    const [source] = await this.#runtime.pool<SourceRow[]>`
      select id, type, sealed_secret from sources where name = ${name.replaceAll("\0", " ")}`;
    if (!source?.sealed_secret || !isWebhook(source.type)) {
      this.#known.delete(name);
      throw new MusterError("not_found", 'No webhook has this name. "muster source list" shows their addresses.');
    }
    const known = this.#known.get(name);
    if (known?.id === source.id) return known;
    const { id, type } = source;
    const inbox = new Inbox(this.#runtime, { id, type });
    const secret = unseal(this.#runtime, source.sealed_secret);
    const hook = { id, inbox, sender: senders[type], secret, successNotedAt: 0, unnotedRefusals: 0 };
    this.#known.set(name, hook);
    return hook;
  }

  async #noteSuccess(hook: Hook): Promise<void> {
    if (Date.now() - hook.successNotedAt < SUCCESS_NOTED_EVERY) return;
    hook.successNotedAt = Date.now();
    await this.#runtime.pool`
      update sources set status = 'ok', last_success_at = ${this.#runtime.now()} where id = ${hook.id}`;
  }

  /** Anyone can cause a refusal, so those that come during a write are left for its writer. */
  async #noteRefusal(hook: Hook, fault: string): Promise<void> {
    if (hook.unnotedRefusals++ > 0) return;
    try {
      while (hook.unnotedRefusals > 0) {
        const count = hook.unnotedRefusals;
        await this.#runtime.pool`
          update sources set status = 'failing', refused = least(refused + ${count}, 1e9),
            last_error = ${`Refused a request. ${fault}`}, last_error_at = ${this.#runtime.now()}
          where id = ${hook.id}`;
        hook.unnotedRefusals -= count;
      }
    } finally {
      hook.unnotedRefusals = 0;
      hook.successNotedAt = 0;
    }
  }
}
