import type { journalOperations } from "@muster/schema/operations/webhooks";
import { readEvents } from "../journal/journal.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import type { Handlers } from "../runtime/call.ts";
import { listWarnings } from "../warnings.ts";

export const journalHandlers: Handlers<typeof journalOperations> = {
  async event_list(call, { cursor, limit, task, latest }) {
    const after = readNumberCursor(cursor, 0);
    const { events } = await readEvents(call, { after, limit: latest ? limit : limit + 1, task, latest });
    return pageFrom(events, limit, (event) => event.position);
  },

  overview: ({ store }) => store.health.overview(),

  warning_list: async (call) => onePage(await listWarnings(call)),
};
