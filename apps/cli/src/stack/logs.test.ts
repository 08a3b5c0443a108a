import { closeSync, mkdtempSync, readFileSync, rmSync, statSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { logPath, openLog, trimLog } from "./logs.ts";

test("a long log moves aside while its writer goes on, and a short one stays", () => {
  const home = mkdtempSync(join(tmpdir(), "muster-"));
  const log = openLog(home, "api");
  onTestFinished(() => {
    closeSync(log);
    rmSync(home, { recursive: true });
  });
  writeSync(log, Buffer.alloc(6_000_000, "old\n"));
  trimLog(home, "api");
  writeSync(log, "new\n");
  trimLog(home, "api");
  expect(readFileSync(logPath(home, "api"), "utf8")).toBe("new\n");
  expect(statSync(`${logPath(home, "api")}.1`).size).toBe(6_000_000);
});
