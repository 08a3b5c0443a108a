import { readFile } from "node:fs/promises";
import { join } from "node:path";
import files from "@fastify/static";
import { MusterError } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import type { FastifyInstance } from "fastify";

/** The page shows strangers' text. Even if some became markup, it could run nothing and reach no other host. */
const POLICY = [
  "default-src 'none'",
  ...["script", "style", "font", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors"].map((directive) => `${directive} 'none'`),
].join("; ");

const HEADERS = {
  "content-security-policy": POLICY,
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** Their names change with their content. */
const ASSETS = { immutable: true, maxAge: "1y", preCompressed: true };

/** It holds no data, and so needs no token. */
export async function servePage(app: FastifyInstance): Promise<void> {
  await app.register(async (page) => {
    page.addHook("onRequest", async (_, reply) => void reply.headers(HEADERS));
    const root = join(shipped.page, "assets");
    await page.register(files, { root, prefix: "/assets/", ...ASSETS, suppressWarning: true, decorateReply: false });
    page.get("/", async (_, reply) => {
      const html = await readFile(join(shipped.page, "index.html")).catch(() => {
        throw new MusterError("unavailable", 'The page is not built. Run "npm run build" in the checkout.');
      });
      return reply.type("text/html; charset=utf-8").header("cache-control", "no-cache").send(html);
    });
  });
}
