import type { ChatAnswer } from "@muster/schema/operations/research";
import { LoaderCircle, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { Empty } from "../kit/layout.tsx";
import { TaskLink } from "../task/task-marks.tsx";
import { ask, type ChatTurn, conversation } from "./conversation.ts";
import { Markdown } from "./markdown.tsx";

const OPENERS = ["What is next?", "What is my day?", "What is blocked?", "Who is overloaded?"];

function showInView(turn: HTMLElement | null): void {
  turn?.scrollIntoView({ block: "start" });
}

export function Warnings({ of }: { of: string[] }): ReactNode {
  return of.map((warning) => (
    <p key={warning} className="note amber">
      {warning}
    </p>
  ));
}

function Answer({ answer: { text, tasks, warnings, made_by } }: { answer: ChatAnswer }): ReactNode {
  return (
    <>
      <Markdown text={text} />
      <Warnings of={warnings} />
      <div className="cluster grounds">
        {tasks.map(({ id, title }) => (
          <TaskLink key={id} id={id} title={title} />
        ))}
      </div>
      <p className="muted small">{made_by === "model" ? "Written by a model, and checked" : "Answered by rules"}</p>
    </>
  );
}

function Reply({ turn: { answer, fault, progress } }: { turn: ChatTurn }): ReactNode {
  if (answer) return <Answer answer={answer} />;
  if (fault) return <p className="note red">{fault}</p>;
  return (
    <p className="line muted">
      <LoaderCircle className="spin" /> {progress}
    </p>
  );
}

export function Chat(): ReactNode {
  const turns = conversation.use();
  if (!turns.length) {
    return (
      <Empty icon={Sparkles} title="Ask about your work">
        <p>Answers come from the queue and your plan. Research reads all the signals too, and cites them.</p>
        <div className="cluster openers">
          {OPENERS.map((question) => (
            <Button key={question} onClick={() => ask(question)}>
              {question}
            </Button>
          ))}
        </div>
      </Empty>
    );
  }
  return (
    <div className="turns" role="log">
      {turns.map((turn) => (
        <article key={turn.number} ref={turn.answer && turn === turns.at(-1) ? showInView : undefined} className="turn">
          <h2 className="question prose">{turn.question}</h2>
          <Reply turn={turn} />
        </article>
      ))}
    </div>
  );
}
