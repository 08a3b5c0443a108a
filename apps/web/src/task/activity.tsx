import type { JournalEvent, Task } from "@muster/schema";
import { sortBy } from "es-toolkit";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { may } from "../api/session.ts";
import { changed, write } from "../api/write.ts";
import { Form } from "../kit/form.tsx";
import { Section } from "../kit/layout.tsx";
import { ago } from "../kit/words.ts";

const LONGEST_VALUE = 60;

function eventInWords({ type, data }: JournalEvent): string {
  const changes = Object.entries((data.changes ?? {}) as Record<string, { to: unknown }>).map(
    ([field, { to }]) => `${field} to ${String(to ?? "").slice(0, LONGEST_VALUE) || "none"}`,
  );
  const deed = type.replace("task.", "");
  const words = deed === "updated" && changes.length ? `set ${changes.join(", ")}` : deed;
  return words.replaceAll("_", " ");
}

/** Comments and history, as one story. */
export function Activity({ task: { id, comments } }: { task: Task }): ReactNode {
  const events = useRead("event_list", { task: id, latest: true, limit: 100 }).data?.items ?? [];
  const entries = [
    ...events
      .filter(({ type }) => type !== "task.commented")
      .map((event) => ({
        key: `event ${event.position}`,
        at: event.at,
        who: event.actor,
        did: eventInWords(event),
        text: "",
      })),
    ...comments.map(({ at, author, text }, place) => ({
      key: `comment ${place}`,
      at,
      who: author,
      did: "commented",
      text,
    })),
  ];
  return (
    <Section title="Activity">
      <ol className="activity">
        {sortBy(entries, ["at"]).map(({ key, at, who, did, text }) => (
          <li key={key}>
            <p className="muted small">
              <b>{who ?? "Muster"}</b> {did} · <time>{ago(at)}</time>
            </p>
            {text && <p className="card prose">{text}</p>}
          </li>
        ))}
      </ol>
      {may("task_comment") && (
        <Form
          action="Comment"
          onSubmit={({ text }) =>
            write("task_comment", { id, text: text("text") }, { outcome: changed(`Commented on ${id}`) })
          }
          onDone={(form) => form.reset()}
        >
          <textarea name="text" aria-label="Comment" placeholder="Leave a comment…" required />
        </Form>
      )}
    </Section>
  );
}
