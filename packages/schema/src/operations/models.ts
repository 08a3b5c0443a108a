import { z } from "zod";
import { decision, modelCall, modelStatus } from "../model.ts";
import { type Contract, dateOrTime, pageOf, paging, taskId } from "./contract.ts";

const filters = {
  ...paging,
  run: z.string().max(40).optional().describe("Such as R-3"),
  agent: z.string().max(40).optional(),
  since: dateOrTime.optional(),
  until: dateOrTime.optional(),
};

export const modelOperations = {
  model_status: {
    summary: "Say which models are set, whether their breakers are open, and what today has cost",
    route: "GET /model",
    scope: "read",
    input: z.strictObject({}),
    output: modelStatus,
  },
  model_call_list: {
    summary: "List the calls to a model, newest first",
    route: "GET /model/calls",
    scope: "admin",
    input: z.strictObject(filters),
    output: pageOf(modelCall),
  },
  decision_list: {
    summary: "List what the agents decided and why, newest first",
    route: "GET /decisions",
    scope: "admin",
    input: z.strictObject({ ...filters, task: taskId.optional() }),
    output: pageOf(decision),
  },
} satisfies Record<string, Contract>;
