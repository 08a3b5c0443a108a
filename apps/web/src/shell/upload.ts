import { hasEnded, MusterError, messageOf, type Run } from "@muster/schema";
import { send } from "@muster/schema/client";
import { UPLOAD_LIMIT } from "@muster/schema/operations/runs";
import { sumBy } from "es-toolkit";
import { api, refresh, server } from "../api/read.ts";
import { createShared } from "../kit/shared.ts";
import { complain, tell } from "../kit/toasts.tsx";
import { runInWords } from "../runs/run-words.ts";
import { go, hrefOf } from "./route.ts";

/** How many are under way. */
export const uploads = createShared(0);

async function triage(files: File[]): Promise<Run> {
  // A browser that is refused in the middle of sending reports only a broken connection.
  if (sumBy(files, ({ size }) => size) > UPLOAD_LIMIT) {
    throw new MusterError(
      "too_large",
      `That is over ${UPLOAD_LIMIT / 2 ** 20} MiB. "muster run" takes files of any size.`,
    );
  }
  const body = new FormData();
  for (const file of files) body.append("files", file);
  let run = (await (await send(server, "/runs", { method: "POST", body })).json()) as Run;
  while (!hasEnded(run.status)) run = await api("run_show", { id: run.id, wait: 20 });
  return run;
}

export async function runFiles(files: File[]): Promise<void> {
  if (!files.length) return;
  uploads.set(uploads.get() + 1);
  try {
    const run = await triage(files);
    tell(runInWords(run), { label: "Details", run: () => go(hrefOf("runs", { run: run.id })) });
  } catch (error) {
    complain(messageOf(error));
  }
  uploads.set(uploads.get() - 1);
  await refresh();
}

export function pickFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => runFiles([...(input.files ?? [])]);
  input.click();
}
