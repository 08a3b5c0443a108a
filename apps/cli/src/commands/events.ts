import type { JournalEvent } from "@muster/schema";
import type { Command } from "commander";
import { myZone } from "../answers.ts";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { wholeNumber } from "../options.ts";
import { eventLine } from "../print/events.ts";
import { output, wantsJson } from "../print/output.ts";

const LATEST = 100;

export function addEventCommands(program: Command): void {
  define(program, "events", "print the journal's latest events", "muster events --task MU-7 --follow")
    .option("-f, --follow", "keep printing events as they happen; with --json, one on each line")
    .option("--task <id>", "only the events of this task")
    .option("--cursor <position>", "every event after this position; 0 is the whole journal", wholeNumber)
    .option("--limit <count>", `at most this many (default: the latest ${LATEST})`, wholeNumber)
    .action(async ({ follow, task, cursor, limit }, command) => {
      const zone = await myZone();
      const page = await (cursor === undefined
        ? api("event_list", { task, latest: true, limit: limit ?? LATEST })
        : readPages(
            (paging) => api("event_list", { ...paging, task, cursor: paging.cursor ?? String(cursor) }),
            limit,
          ));
      if (!follow) {
        return output(
          command,
          page,
          ({ items }) => items.map((event) => eventLine(event, zone)).join("\n") || "No events.",
        );
      }
      const print = (event: JournalEvent): void =>
        console.log(wantsJson(command) ? JSON.stringify(event) : eventLine(event, zone));
      page.items.forEach(print);
      const { followEvents } = await import("../follow.ts");
      for await (const event of followEvents(page.items.at(-1)?.position ?? cursor ?? 0, task)) print(event);
    });
}
