import { isIP } from "node:net";
import { isLoopback } from "@muster/connectors/http";
import type { Runtime } from "@muster/core/runtime/context";
import { MusterError } from "@muster/schema";
import type { FastifyInstance } from "fastify";

declare module "fastify" {
  interface FastifyContextConfig {
    /** Each request proves itself and no cookie counts, so it may come by any name, as through a tunnel. */
    signed?: boolean;
  }
}

/** Keeps other sites' pages from using a signed-in browser, directly or by pointing their own name at this server. */
export function refuseForeignOrigins(app: FastifyInstance, { settings }: Runtime): void {
  const publicUrl = settings.publicUrl ? new URL(settings.publicUrl) : undefined;
  const isLocalOnly = isLoopback(settings.host);
  const isOurName = (name: string): boolean =>
    // Nobody else can own an address or a name with no dot.
    isIP(name) > 0 || !name.includes(".") || name === publicUrl?.hostname || !(publicUrl || isLocalOnly);

  app.addHook("onRequest", async ({ hostname, host, headers: { origin }, routeOptions }) => {
    if (routeOptions.config.signed) return;
    if (!isOurName(hostname.toLowerCase())) {
      throw new MusterError("forbidden", `This server is not ${hostname}. If it should be, set MUSTER_PUBLIC_URL.`);
    }
    if (origin && origin !== publicUrl?.origin && URL.parse(origin)?.host !== host) {
      throw new MusterError("forbidden", "Pages from other sites may not call Muster.");
    }
  });
}
