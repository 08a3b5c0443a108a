import type { Operations } from "@muster/schema/operations/index";
import { approvalHandlers } from "../approvals/handlers.ts";
import { captureHandlers } from "../capture/handlers.ts";
import { muteHandlers } from "../capture/mutes.ts";
import { claimHandlers } from "../claims/handlers.ts";
import { chat } from "../copilot/chat.ts";
import { goalHandlers } from "../edits/goals.ts";
import { taskHandlers } from "../edits/handlers.ts";
import { privacyHandlers } from "../forget/handlers.ts";
import { readEvents } from "../journal/journal.ts";
import { memberHandlers } from "../members/handlers.ts";
import { modelHandlers } from "../model/handlers.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import { planHandlers } from "../plans/handlers.ts";
import { queueHandlers } from "../queue/handlers.ts";
import { researchHandlers } from "../research/handlers.ts";
import { runHandlers } from "../runs/handlers.ts";
import type { Handlers } from "../runtime/call.ts";
import { sourceHandlers } from "../sources/handlers.ts";
import { listWarnings } from "../warnings.ts";
import { webhookHandlers } from "../webhooks/handlers.ts";

export const handlers: Handlers<Operations> = {
  ...approvalHandlers,
  ...captureHandlers,
  chat,
  ...goalHandlers,
  ...memberHandlers,
  ...modelHandlers,
  ...planHandlers,
  ...researchHandlers,
  ...runHandlers,
  ...sourceHandlers,
  ...queueHandlers,
  ...taskHandlers,
  ...claimHandlers,
  ...muteHandlers,
  ...privacyHandlers,
  ...webhookHandlers,

  async event_list(call, { cursor, limit, task, latest }) {
    const after = readNumberCursor(cursor, 0);
    const { events } = await readEvents(call, { after, limit: latest ? limit : limit + 1, task, latest });
    return pageFrom(events, limit, (event) => event.position);
  },

  overview: ({ store }) => store.health.overview(),

  warning_list: async (call) => onePage(await listWarnings(call)),
};
