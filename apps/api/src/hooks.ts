import type { Runtime } from "@muster/core/runtime/context";
import { Hooks } from "@muster/core/sources/hooks";
import type { FastifyInstance } from "fastify";
import { HOOK_LIMIT } from "./limits.ts";

/** In a scope of its own, since a signature covers the bytes as they came, whatever their type. */
export async function serveHooks(app: FastifyInstance, runtime: Runtime): Promise<void> {
  const hooks = new Hooks(runtime);
  await app.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", { parseAs: "buffer" }, (_, body, done) => done(null, body));
    scope.post<{ Params: { name: string }; Body?: Buffer }>(
      "/hooks/:name",
      { bodyLimit: HOOK_LIMIT, config: { signed: true } },
      async ({ params, headers, body = Buffer.alloc(0) }) => {
        const header = (name: string): string => String(headers[name.toLowerCase()] ?? "");
        // Linear counts any status but 200 as a failure.
        return (await hooks.receive(params.name, { body, header, arrived: Date.now() })) ?? { stored: true };
      },
    );
  });
}
