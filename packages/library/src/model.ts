// A language model with no store behind it: no cache, no breaker and no log.
import { type Ask, outcomeOf, requestOf, type Unanswered } from "@muster/agents/model/prompt";
import { examKey, sitExam } from "@muster/agents/verdicts/exam";
import { builtInJudge } from "@muster/judge/built-in";
import { type ExamResult, type ModelServer, modelDefaults } from "@muster/schema";
import { isUndefined, omitBy } from "es-toolkit";

export interface ModelOptions extends Partial<ModelServer> {
  name: string;
  /** Of a server that speaks OpenAI's chat completions, up to and including `/v1`. */
  url: string;
  /** No call starts once so many tokens are spent. */
  mostTokens?: number;
  /** Keeps the results of the model's test. By default they last as long as the process. */
  exams?: { get(key: string): ExamResult | undefined; set(key: string, result: ExamResult): unknown };
}

const examsOfProcess = new Map<string, ExamResult>();

export class Model {
  readonly name: string;
  /** Apart from its test. */
  readonly spent = { calls: 0, tokens: 0 };
  readonly #options: ModelOptions & ModelServer;

  constructor(options: ModelOptions) {
    this.name = options.name;
    this.#options = { ...modelDefaults, ...(omitBy(options, isUndefined) as ModelOptions) };
  }

  readonly ask: Ask = async (prompt, input) => {
    const { mostTokens = Number.POSITIVE_INFINITY } = this.#options;
    if (this.spent.tokens >= mostTokens) {
      const cause = `Its ${mostTokens} tokens are spent.`;
      return { ok: false, failure: "over_budget", cause, model: this.name, tokens: 0, ms: 0 };
    }
    const answer = await this.#call(prompt, input);
    this.spent.calls += Number(answer.tokens > 0);
    this.spent.tokens += answer.tokens;
    return answer;
  };

  readonly #call: Ask = async (prompt, input) => {
    const { attemptCall } = await import("@muster/connectors/openai/chat");
    const began = performance.now();
    const outcome = outcomeOf(await attemptCall(this.#options, requestOf(this.name, prompt, input)), prompt);
    return { ...outcome, model: this.name, ms: Math.round(performance.now() - began) };
  };

  /** Has it sit its test, unless it has done so before. */
  async exam(): Promise<ExamResult | Unanswered> {
    const { exams = examsOfProcess } = this.#options;
    const key = examKey(this.name, this.#options);
    const known = exams.get(key);
    const result = known ?? (await sitExam(this.name, this.#call, builtInJudge));
    if (!known && "passed" in result) exams.set(key, result);
    return result;
  }
}
