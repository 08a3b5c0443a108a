import type { Run } from "@muster/schema";
import { type ReactNode, useState } from "react";
import { useRead } from "../api/read.ts";
import { Button } from "../kit/button.tsx";
import { useCommands } from "../kit/commands.ts";
import { Loaded, Section } from "../kit/layout.tsx";
import { ago } from "../kit/words.ts";
import { go, hrefWith, useRoute } from "../shell/route.ts";
import { JobTree } from "./job-tree.tsx";
import { RunIcon } from "./run-icon.tsx";
import { runInWords } from "./run-words.ts";

const AT_A_TIME = 8;
/** A stage that ends is no event of the journal, so this view asks. */
const EVERY = 1000;

function show({ id }: Run): void {
  go(hrefWith({ run: id }), { replace: true });
}

export function RunList(): ReactNode {
  const [limit, setLimit] = useState(AT_A_TIME);
  const read = useRead("run_list", { limit }, { steady: true, every: EVERY });
  const runs = read.data?.items ?? [];
  const shown = useRoute().params.run ?? (runs.find(({ status }) => status === "failed") ?? runs[0])?.id;
  const place = runs.findIndex(({ id }) => id === shown);
  const [older, newer] = [runs[place + 1], runs[place - 1]];
  useCommands("view", [
    older && { label: "Older run", keys: ["j"], moves: true, run: () => show(older) },
    newer && { label: "Newer run", keys: ["k"], moves: true, run: () => show(newer) },
  ]);
  const more = read.data?.next_cursor && (
    <Button tone="quiet" onClick={() => setLimit(Math.min(limit * 4, 1000))}>
      Show more
    </Button>
  );
  return (
    <Section title="Latest runs" aside={more}>
      <Loaded read={read}>
        {() =>
          shown ? (
            <div className="card runs">
              <ul>
                {runs.map((run) => (
                  <li key={run.id}>
                    <button type="button" className="line" aria-current={run.id === shown} onClick={() => show(run)}>
                      <RunIcon status={run.status} />
                      <span className="id">{run.id}</span>
                      <span className="fill">{runInWords(run)}</span>
                      <time className="muted small">{ago(run.created_at)}</time>
                    </button>
                  </li>
                ))}
              </ul>
              <JobTree id={shown} listed={runs[place]} />
            </div>
          ) : (
            <p className="none">No runs yet. Drop files anywhere on this page to start one.</p>
          )
        }
      </Loaded>
    </Section>
  );
}
