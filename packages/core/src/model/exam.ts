import type { Ask } from "@muster/agents/model/prompt";
import { examKey, sitExam } from "@muster/agents/verdicts/exam";
import { builtInJudge } from "@muster/judge/built-in";
import type { ExamResult } from "@muster/schema";
import type { Context } from "../runtime/context.ts";
import { loadOpinions, saveOpinions } from "../tasks/documents.ts";

/** Of the model that is set, if it has answered its test. */
export async function loadExam(context: Context): Promise<ExamResult | undefined> {
  const { model } = context.runtime.settings;
  if (!model) return undefined;
  const key = examKey(model.names.standard, model);
  return (await loadOpinions(context, "extract", [key])).get(key)?.opinion as ExamResult | undefined;
}

/** Has the model sit its test, unless it has done so. One that gave no answer has not passed, and is asked again later. */
export async function hasPassed(context: Context, ask: Ask): Promise<boolean> {
  const { model } = context.runtime.settings;
  const known = await loadExam(context);
  if (known || !model) return known?.passed ?? false;
  const { standard: name } = model.names;
  const result = await sitExam(name, ask, builtInJudge);
  if ("cause" in result) return false;
  await saveOpinions(context, [{ agent: "extract", subject: examKey(name, model), input: name, opinion: result }]);
  return result.passed;
}
