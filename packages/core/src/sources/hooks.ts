import { createHash } from "node:crypto";
import { senders } from "@muster/connectors";
import { type HookRequest, isForm, type Webhook } from "@muster/connectors/webhook";
import { MusterError } from "@muster/schema";
import { isWebhook, type WebhookType } from "@muster/schema/source-types";
import type { Store } from "@muster/store/store";
import { uniqBy } from "es-toolkit";
import { batched } from "../runtime/batched.ts";
import type { Runtime } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { unseal } from "../secrets.ts";

/** Writing to a source's row for each delivery would make them all wait in one line. */
const SUCCESS_NOTED_EVERY = 1000;

interface Hook {
  id: number;
  /**
   * True once the body is committed, now or as an earlier delivery, and false if the source is gone. A lone body is
   * written at once, and those that arrive meanwhile share the next commit.
   */
  deliver(body: Buffer): Promise<boolean>;
  sender: Webhook;
  secret: string;
  successNotedAt: number;
  unnotedRefusals: number;
}

/** Takes in webhooks. It remembers each source, and reads it again only when a request does not go through. */
export class Hooks {
  readonly #runtime: Runtime;
  readonly #store: Store;
  readonly #known = new Map<string, Hook>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#store = systemContext(runtime, "rest", "keyed").store;
  }

  /** Resolves once the delivery is committed, or with the answer to a handshake. */
  async receive(name: string, request: HookRequest): Promise<object | undefined> {
    const known = this.#known.get(name);
    const isRoutine = known && !known.sender.check(request, known.secret) && !known.sender.handshake?.(request.body);
    if (isRoutine && (await known.deliver(request.body))) {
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
    if (!answer && !(await hook.deliver(request.body))) return this.receive(name, request);
    await this.#noteSuccess(hook);
    return answer;
  }

  async #load(name: string): Promise<Hook> {
    const source = await this.#store.sources.find(name.replaceAll("\0", " "));
    if (!source?.sealed_secret || !isWebhook(source.type)) {
      this.#known.delete(name);
      throw new MusterError("not_found", 'No webhook has this name. "muster source list" shows their addresses.');
    }
    const known = this.#known.get(name);
    if (known?.id === source.id) return known;
    const { id, type } = source;
    const deliver = batched(
      async (bodies: Buffer[]) => Array<boolean>(bodies.length).fill(await this.#deliverIfNew(id, type, bodies)),
      (body) => body.length,
    );
    const secret = unseal(this.#runtime, source.sealed_secret);
    const hook = { id, deliver, sender: senders[type], secret, successNotedAt: 0, unnotedRefusals: 0 };
    this.#known.set(name, hook);
    return hook;
  }

  /** The bodies travel end to end in one parameter, since JSON would carry them less directly. */
  async #deliverIfNew(id: number, type: WebhookType, bodies: Buffer[]): Promise<boolean> {
    const { dispatcher, now } = this.#runtime;
    const { repeatsItself, alerting = false } = senders[type];
    let end = 0;
    const all = bodies.map((body) => {
      const start = end + 1;
      end += body.length;
      const digest = repeatsItself ? null : createHash("sha256").update(`${id}:`).update(body).digest("base64");
      return { start, length: body.length, digest, hints: { format: isForm(body) ? "form" : "json", sender: type } };
    });
    const parts = uniqBy(all, ({ digest, start }) => digest ?? start);
    const isStored = await this.#store.sources.deliverIfNew(id, now(), parts, Buffer.concat(bodies), alerting);
    dispatcher.nudge();
    return isStored;
  }

  async #noteSuccess(hook: Hook): Promise<void> {
    if (Date.now() - hook.successNotedAt < SUCCESS_NOTED_EVERY) return;
    hook.successNotedAt = Date.now();
    await this.#store.sources.noteSuccess(hook.id, this.#runtime.now());
  }

  /** Anyone can cause a refusal, so those that come during a write are left for its writer. */
  async #noteRefusal(hook: Hook, fault: string): Promise<void> {
    if (hook.unnotedRefusals++ > 0) return;
    try {
      while (hook.unnotedRefusals > 0) {
        const count = hook.unnotedRefusals;
        await this.#store.sources.noteRefusals(hook.id, count, `Refused a request. ${fault}`, this.#runtime.now());
        hook.unnotedRefusals -= count;
      }
    } finally {
      hook.unnotedRefusals = 0;
      hook.successNotedAt = 0;
    }
  }
}
