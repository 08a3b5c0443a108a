import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CURRENT, PREVIOUS } from "./support/mcp.ts";
import { startMuster } from "./support/muster.ts";
import { repository, scratchFolder } from "./support/processes.ts";

/** The other scenarios need the suite's own sample tools, or a feature that Muster does not declare. */
const APPLICABLE = {
  [PREVIOUS]: ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  [CURRENT]: [
    ...["server-stateless", "tools-list", "caching", "http-header-validation"],
    ...["server-sse-multiple-streams", "dns-rebinding-protection"],
  ],
};

/** Within those, the checks that do not apply for the same reasons. */
const INAPPLICABLE = /^Not testable: server does not list the diagnostic tool|^(?:prompts|resources)\/.* -32601/;

/** The suite cannot send a token, so this adds one and changes nothing else. */
async function withToken(url: string, token: string) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(url + incoming.url, { method: incoming.method, headers }, (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.pipe(outgoing);
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

test.each([PREVIOUS, CURRENT])("the applicable conformance scenarios of revision %s pass", async (revision) => {
  const muster = await startMuster({ worker: false });
  const url = await withToken(muster.url, (await muster.join("coder", "agent")).token);
  const results = scratchFolder();
  const suite = join(repository, "node_modules/.bin/conformance");
  const args = [suite, "server", "--url", url, "--requirements", revision, "--output-dir", results];
  await once(spawn(process.execPath, args, { stdio: "ignore", timeout: 100_000 }), "close");

  for (const scenario of APPLICABLE[revision]) {
    const [file] = globSync(`server-${scenario}-[0-9]*/checks.json`, { cwd: results });
    const checks = JSON.parse(readFileSync(join(results, file), "utf8"));
    const faults = checks.filter(({ status }) => ["FAILURE", "WARNING"].includes(status));
    expect(
      faults.filter(({ errorMessage }) => !INAPPLICABLE.test(errorMessage)),
      scenario,
    ).toEqual([]);
    expect(
      checks.map(({ status }) => status),
      scenario,
    ).toContain("SUCCESS");
  }
});
