import { signalTerms, taskTerms } from "@muster/schema/tables";
import { anyOf, command, db, type Param, upsertInto } from "../builder.ts";

export const member = {
  saveOfSignals: upsertInto(signalTerms, "id"),
  saveOfTasks: upsertInto(taskTerms, "id"),
  deleteOfTasks: command((ids: Param<number[]>) => db.delete(taskTerms).where(anyOf(taskTerms.id, ids))),
};

export const system = {};
