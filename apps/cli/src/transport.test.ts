import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { createClient } from "@muster/schema/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { overNodeHttp } from "./transport.ts";

describe.for([
  { name: "fetch", transport: fetch },
  { name: "node:http", transport: overNodeHttp },
])("over $name", ({ transport }) => {
  async function clientOf(listener: RequestListener) {
    const server = createServer(listener).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    return createClient({ url: `http://127.0.0.1:${server.address().port}/under/`, token: "t" }, transport);
  }

  test("a request arrives whole, with the default for a part of its path", async () => {
    const api = await clientOf(async (request, response) => {
      const { method, url, headers } = request;
      response.end(JSON.stringify([method, url, headers.authorization, await text(request)]));
    });
    const long = "支付🔥".repeat(20_000);
    expect(await api("task_add", { title: long })).toEqual(["POST", "/under/tasks", "Bearer t", `{"title":"${long}"}`]);
    expect(await api("plan_unpin", { task_id: "7" })).toEqual([
      "DELETE",
      "/under/plans/today/pins/7",
      "Bearer t",
      "{}",
    ]);
  });

  test("a refusal keeps its code, and another program's answer or a dropped connection is unavailable", async () => {
    const answers: RequestListener[] = [
      (_, response) => response.writeHead(409).end('{"error": {"code": "blocked", "message": "No."}}'),
      (_, response) => response.writeHead(502).end("<html>"),
      (request) => request.socket.destroy(),
    ];
    const api = await clientOf((...exchange) => answers.shift()?.(...exchange));
    for (const code of ["blocked", "unavailable", "unavailable"]) {
      await expect(api("task_done", { id: "7" })).rejects.toMatchObject({ code });
    }
  });
});
