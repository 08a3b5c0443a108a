import type { privacyOperations } from "@muster/schema/operations/privacy";
import { shareTask } from "../edits/share.ts";
import { showTask } from "../queue/view.ts";
import type { Handlers } from "../runtime/call.ts";
import { forget } from "./forget.ts";

export const privacyHandlers: Handlers<typeof privacyOperations> = {
  task_share: async (call, { id }) => showTask(call, await shareTask(call, id)),
  forget,
};
