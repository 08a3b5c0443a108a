import type { CallToolResult } from "@modelcontextprotocol/server";
import { perform, type Request, refusalFor } from "@muster/core/operations/perform";
import type { Runtime } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { triageWarnings } from "@muster/core/warnings";
import { type ErrorCode, type MusterError, parseInput } from "@muster/schema";
import { NOTHING_TO_CLAIM } from "@muster/schema/words";
import { invert, mapKeys, omit } from "es-toolkit";
import { z } from "zod";
import { fitted, pageFits, partOf } from "./answers.ts";
import type { AnyTool } from "./tools.ts";

type Arguments = Record<string, unknown>;

/** Bytes of text, which leave room for the protocol's own in 8 KB. */
const BUDGET = 7400;
/** For a caller who names a `limit`. */
const ASKED_BUDGET = 32_000;
const PAGE_SIZE = 20;

const NEXT_STEPS: Record<ErrorCode, string> = {
  invalid: "Correct the arguments and call again.",
  unauthorized: "Ask a person for a new token.",
  forbidden: "Do not retry. Leave this to a person.",
  not_found: "Check the id with task_search, approval_list or goal_list.",
  conflict: "The same call will fail again. Do as the message says, or take other work from task_next.",
  blocked: "Work on its prerequisites first, or take other work from task_next.",
  cycle: "Leave this link out, or first remove one of the cycle with task_depend.",
  stale_version: "Read it again with task_show, and redo your edit on that version.",
  claim_lost: "Stop work on this task, and take other work from task_next.",
  too_large: "Send less.",
  rate_limited: "Wait a minute and call again.",
  internal: "Tell a person.",
  unavailable: "Call again in a few seconds.",
};

/** Performs a tool's operation, and answers with a result or with a refusal that says what to do next. */
export async function callTool(
  runtime: Runtime,
  request: Request,
  tool: AnyTool,
  given: Arguments,
): Promise<CallToolResult> {
  try {
    return { content: [{ type: "text", text: await answer(runtime, request, tool, given) }] };
  } catch (error) {
    return { content: [{ type: "text", text: wordRefusal(tool, refusalFor(runtime, error)) }], isError: true };
  }
}

async function answer(runtime: Runtime, request: Request, tool: AnyTool, given: Arguments): Promise<string> {
  const { own, input } = sortArguments(tool, given);
  const operation = tool.withoutId && input.id === undefined ? tool.withoutId : tool.operation;
  const keyed = { ...request, idempotencyKey: own.idempotency_key ?? request.idempotencyKey };
  const budget = input.limit === undefined ? BUDGET : ASKED_BUDGET;
  const paging = tool.takes.includes("limit") ? { limit: input.limit ?? PAGE_SIZE } : {};
  const warned = tool.warns ? warningsField(runtime) : {};
  for (;;) {
    const performed = perform(runtime, keyed, operation, { ...input, ...paging }) as Promise<Arguments | null>;
    const [output, warnings] = await Promise.all([performed, warned]);
    if (!output) return fitted({ ...(await warningsField(runtime)), id: null, message: NOTHING_TO_CLAIM }, budget);
    if (own.field) return partOf(output[own.field], own.cursor, budget);
    const view = { ...warnings, ...(tool.view?.(output as never) ?? output) };
    const count = Array.isArray(output.items) ? output.items.length : 0;
    if (count < 2 || pageFits(view, budget)) return fitted(view, budget);
    paging.limit = count >> 1;
  }
}

async function warningsField(runtime: Runtime): Promise<{ warnings?: string[] }> {
  const warnings = await triageWarnings(systemContext(runtime, "sweep"));
  return warnings.length ? { warnings } : {};
}

type OwnArguments = Partial<Record<"idempotency_key" | "field" | "cursor", string>>;

/** Separates what the tool itself reads from its operation's input, which gets the contract's names. */
function sortArguments({ long, names = {} }: AnyTool, given: Arguments): { own: OwnArguments; input: Arguments } {
  const shape = { idempotency_key: z.string(), ...(long && { field: z.enum(long), cursor: z.string() }) };
  const own = parseInput(z.object(shape).partial(), given) as OwnArguments;
  const fields = new Map(Object.entries(invert(names)));
  const input = mapKeys(omit(given, Object.keys(shape)), (_, name) => fields.get(name) ?? name);
  return { own, input };
}

function wordRefusal({ names = {} }: AnyTool, { code, message, details }: MusterError): string {
  const renamed = Object.entries(names).reduce(
    (text, [field, name]) => text.replace(new RegExp(`(?<=^|; )${field}:`), `${name}:`),
    message,
  );
  return fitted({ error: { code, message: renamed, ...details }, next: NEXT_STEPS[code] }, BUDGET);
}
