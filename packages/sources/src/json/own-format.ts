import { type SignalField, signalKinds, sourceStates, taskTypes, urgencies } from "@muster/schema";
import { z } from "zod";

const text = (meaning: string) => z.string().nullish().describe(meaning);
const list = (meaning: string) => z.array(z.string()).nullish().describe(meaning);
const flag = (meaning: string) => z.boolean().nullish().describe(meaning);

/** Muster's own format, for OpenAPI and the docs. The reader takes more: other letter case, and usual synonyms. */
export const signalRecord = z.object({
  source: z.string().describe("The system that it comes from, such as github"),
  id: z.union([z.string(), z.number()]).describe("Names the thing within its source, in every version"),
  kind: z.enum(signalKinds).nullish().describe("note, if absent"),
  title: text("A title or a body is required"),
  body: text("For a meeting: notes, or a line `Speaker: words` for each turn"),
  at: text("The time of this version; its arrival, if absent. With no offset it is in the team's zone"),
  state: z.enum(sourceStates).nullish().describe("open, if absent"),
  created: text("When the item was opened or this episode of the alert began"),
  author: text("Who wrote it"),
  url: text("Where to read it"),
  thread: text("The id of its conversation's first message, or of the item that it comments on"),
  assignee: text("A member's name or alias"),
  due: text("A date or a time"),
  urgency: z.enum(urgencies).nullish(),
  type: z.enum(taskTypes).nullish(),
  estimate_minutes: z.number().min(0).nullish(),
  labels: list("Its labels"),
  to: list("Addressees"),
  cc: list("Who gets a copy"),
  reviewers: list("Whose review is awaited"),
  keys: list("Other names for it, such as PROJ-12"),
  links: list("Ids, keys or URLs of related items"),
  blocked_by: list("Ids, keys or URLs of its prerequisites"),
  fixes: list("The items that a pull request is the work for"),
  closes: list("The items that are finished because it reached the default branch"),
  waiting_on: text("Why it is blocked"),
  group: text("An alert's group"),
  automated: flag("An auto-reply, newsletter or bot message"),
  private: flag("Seen only by the person who added it"),
  start: text("An event's start; a date for an all-day event"),
  end: text("An event's end; for an all-day event, the day after its last"),
  attendees: list("Who is invited"),
  declined: list("Who has declined"),
  recurrence: text("An RFC 5545 rule such as FREQ=WEEKLY;BYDAY=MO"),
  timezone: text("The zone of the recurrence, and of this record's times that have no offset"),
  except: list("Starts that the rule yields but that do not take place"),
  also: list("Starts beside the rule's"),
  onwards: flag("A changed occurrence, with the id SERIES/START, changes all later ones alike"),
  free: flag("The event leaves its time free"),
  out_of_office: flag("The event is an absence"),
  personal: flag("The event is from the sender's own calendar"),
} satisfies Record<SignalField, z.ZodType>);
