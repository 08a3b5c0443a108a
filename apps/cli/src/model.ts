// The model of this machine's settings, for the commands that need no server.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Prompt } from "@muster/agents/model/prompt";
import type { ModelSettings } from "@muster/core/settings";
import { Model, type ModelOptions } from "@muster/library/model";
import { examResult } from "@muster/schema";
import { examSentence } from "@muster/schema/words";
import { attempt } from "es-toolkit";
import { z } from "zod";

export function modelOptions(settings: ModelSettings, home: string): ModelOptions {
  const folder = join(home, "exams");
  const exams: ModelOptions["exams"] = {
    get: (key) => attempt(() => examResult.parse(JSON.parse(readFileSync(join(folder, key), "utf8"))))[1] ?? undefined,
    // Where nothing can be written, the model only sits its test again.
    set: (key, result) =>
      attempt(() => {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileSync(join(folder, key), JSON.stringify(result));
      }),
  };
  return { ...settings, name: settings.names.standard, mostTokens: settings.dailyTokens, exams };
}

const probe: Prompt<null, { ready: boolean }> = {
  name: "doctor",
  version: 1,
  tier: "standard",
  instructions: "Say that you are ready.",
  data: () => ({}),
  reply: z.object({ ready: z.boolean() }),
};

/** Asks only what holds nothing of the team's, and throws what is wrong. */
export async function checkModels(settings: ModelSettings, home: string): Promise<string> {
  const options = { ...modelOptions(settings, home), mostTokens: undefined };
  for (const name of new Set(Object.values(settings.names))) {
    const answer = await new Model({ ...options, name }).ask(probe, null);
    if (answer.ok) continue;
    const advice = answer.failure === "malformed" ? " Try another model, or raise MUSTER_MODEL_REPLY_TOKENS." : "";
    throw new Error(`${name}: ${answer.cause}${advice}`);
  }
  const exam = await new Model(options).exam();
  if ("cause" in exam) throw new Error(`${options.name} has not sat its test. ${exam.cause}`);
  if (!exam.passed) throw new Error(examSentence(options.name, exam));
  return `at ${new URL(settings.url).host}. ${examSentence(options.name, exam)}`;
}
