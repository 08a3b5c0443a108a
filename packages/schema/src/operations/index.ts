import type { z } from "zod";
import { approvalOperations } from "./approvals.ts";
import { captureOperations, muteOperations } from "./capture.ts";
import { memberOperations } from "./members.ts";
import { goalOperations, planOperations } from "./plans.ts";
import { queueOperations } from "./queue.ts";
import { modelOperations, researchOperations } from "./research.ts";
import { runOperations } from "./runs.ts";
import { sourceOperations } from "./sources.ts";
import { claimOperations, privacyOperations, taskOperations } from "./tasks.ts";
import { journalOperations, webhookOperations } from "./webhooks.ts";

export const operations = {
  ...approvalOperations,
  ...captureOperations,
  ...goalOperations,
  ...journalOperations,
  ...memberOperations,
  ...modelOperations,
  ...planOperations,
  ...researchOperations,
  ...runOperations,
  ...sourceOperations,
  ...queueOperations,
  ...taskOperations,
  ...claimOperations,
  ...muteOperations,
  ...privacyOperations,
  ...webhookOperations,
};

export type Operations = typeof operations;
export type OperationName = keyof Operations;
/** What a caller sends. */
export type Input<Name extends OperationName> = z.input<Operations[Name]["input"]>;
/** What a handler receives. */
export type Parsed<Name extends OperationName> = z.output<Operations[Name]["input"]>;
export type Output<Name extends OperationName> = z.output<Operations[Name]["output"]>;
