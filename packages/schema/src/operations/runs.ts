import { z } from "zod";
import { reject, run } from "../run.ts";
import { actionsOn, type Contract, dateOrTime, numberedId, pageOf, paging } from "./contract.ts";

export const SIGNALS_IN_A_RUN = 1000;
/** In bytes. The CLI cuts larger input into parts. */
export const UPLOAD_LIMIT = 64 * 2 ** 20;

const id = numberedId("R");
const action = actionsOn("/runs", id, run);

const file = z.strictObject({
  name: z.string().min(1).max(1000),
  content: z.base64(),
  records: z.int().min(0).optional().describe("Only for a part that is already cut to size: about how many it holds"),
  line: z.int32().min(1).optional().describe("For such a part, the line of the file on which it begins"),
  hints: z.record(z.string(), z.string()).optional(),
});

export const runOperations = {
  run_start: {
    summary: "Triage signals or files. A bad signal is set aside and the others go on",
    route: "POST /runs",
    scope: "write",
    status: 202,
    input: z.strictObject({
      signals: z.array(z.unknown()).max(SIGNALS_IN_A_RUN).optional().describe("In Muster's own format"),
      files: z.array(file).max(SIGNALS_IN_A_RUN).optional().describe("Also accepted as a multipart upload"),
      full: z.boolean().optional().describe("Audit, score and plan all open tasks again"),
      since: dateOrTime.optional().describe("Hidden requests older than this make no task; 14 days ago by default"),
      shared: z.boolean().optional().describe("Show mail and direct messages to the whole team"),
    }),
    verbatim: ["signals"],
    output: run,
  },
  run_list: {
    summary: "List runs, newest first",
    route: "GET /runs",
    scope: "read",
    input: z.strictObject(paging),
    output: pageOf(run),
  },
  run_series: {
    summary: "Chart the latest 20,000 runs over some hours, in 60 steps",
    route: "GET /runs/series",
    scope: "read",
    input: z.strictObject({ hours: z.int().min(1).max(720).default(1) }),
    output: pageOf(
      z.object({
        at: z.string(),
        depth: z.int().describe("The most runs that were waiting or under way at once"),
        signals: z.int().describe("Read by the runs that completed"),
        p95_ms: z.number().nullable().describe("From a run's start to its completion"),
      }),
    ),
  },
  run_show: {
    summary: "Show a run, or wait for its end",
    route: "GET /runs/:id",
    scope: "read",
    input: z.strictObject({
      id,
      wait: z.number().min(0).max(600).default(0).describe("Seconds"),
      reviews: z.boolean().optional().describe("Wait for the model's review too"),
    }),
    output: run,
  },
  run_retry: { ...action("retry", "Resume a failed or cancelled run from where it stopped", {}), status: 202 },
  run_cancel: action("cancel", "Stop a run of yours. The tasks that it has made stay", {}),
  reject_list: {
    summary: "List the items that were set aside",
    route: "GET /rejects",
    scope: "read",
    input: z.strictObject(paging),
    output: pageOf(
      reject.extend({ id: z.int(), run_id: z.string(), raw: z.string().describe("Its first 2,000 bytes") }),
    ),
  },
  reject_replay: {
    summary: "Run an item that was set aside again",
    route: "POST /rejects/:id/replay",
    scope: "write",
    status: 202,
    input: z.strictObject({ id: z.int32() }),
    output: run,
  },
  reject_discard: {
    summary: "Erase an item that was set aside",
    route: "DELETE /rejects/:id",
    scope: "write",
    input: z.strictObject({ id: z.int32() }),
    output: z.null(),
  },
} satisfies Record<string, Contract>;
