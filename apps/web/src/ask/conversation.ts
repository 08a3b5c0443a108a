import { messageOf } from "@muster/schema";
import type { ChatAnswer } from "@muster/schema/operations/research";
import { callStreaming } from "@muster/schema/streaming";
import { server } from "../api/read.ts";
import { createShared } from "../kit/shared.ts";

const QUESTIONS_RECALLED = 20;

export interface ChatTurn {
  number: number;
  question: string;
  progress: string;
  answer?: ChatAnswer;
  fault?: string;
}

/** It outlasts a visit to another view, and not a reload. */
export const conversation = createShared<ChatTurn[]>([]);

export async function ask(question: string): Promise<void> {
  const earlier = conversation.get();
  const number = earlier.length;
  const update = (change: Partial<ChatTurn>): void =>
    conversation.set(conversation.get().map((turn) => (turn.number === number ? { ...turn, ...change } : turn)));
  conversation.set([...earlier, { number, question, progress: "Asking…" }]);
  const answered = earlier.filter(({ answer }) => answer).slice(-QUESTIONS_RECALLED);
  const input = { text: question, history: answered.map((turn) => turn.question) };
  await callStreaming(server, "chat", input, (progress) => update({ progress })).then(
    (answer) => update({ answer }),
    (error) => update({ fault: messageOf(error) }),
  );
}
