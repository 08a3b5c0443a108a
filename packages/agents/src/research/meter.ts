import { sumBy, uniq } from "es-toolkit";
import type { Ask, ModelResult } from "../model/prompt.ts";

/** Counts what is asked of a model. */
export class Meter {
  readonly ask: Ask | undefined;
  readonly #answers: ModelResult<unknown>[] = [];
  readonly #began = performance.now();

  constructor(ask: Ask | undefined) {
    this.ask =
      ask &&
      (async (prompt, input) => {
        const answer = await ask(prompt, input);
        this.#answers.push(answer);
        return answer;
      });
  }

  get calls(): number {
    return this.#answers.length;
  }

  get cost(): { model: string | undefined; tokens: number; ms: number } {
    const tokens = sumBy(this.#answers, (answer) => answer.tokens);
    return { model: this.#answers[0]?.model, tokens, ms: performance.now() - this.#began };
  }

  /** They name only the kind of each failure, because a server's own message may repeat what it was sent. */
  get warnings(): string[] {
    const failures = uniq(this.#answers.flatMap((answer) => (answer.ok ? [] : answer.failure.replace("_", " "))));
    return failures.map((failure) => `A call to the model gave nothing (${failure}), so the rules stood in.`);
  }
}
