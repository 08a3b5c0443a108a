import type { PollerType } from "@muster/schema/source-types";
import type { Page, Poll } from "../poller.ts";
import { pollFolder } from "./folder.ts";
import { pollGithubMine } from "./github-mine.ts";
import { pollGithubRepo } from "./github-repo.ts";
import { pollIcs } from "./ics.ts";
import { pollImap } from "./imap.ts";
import { pollJira } from "./jira.ts";
import { pollLinear } from "./linear.ts";
import { pollSlack } from "./slack.ts";

/** Each gets back the settings of its type, and a cursor of its own making. */
export const pollers: Record<PollerType, (poll: Poll<never, never>) => AsyncIterable<Page<unknown>>> = {
  "github-repo": pollGithubRepo,
  "github-mine": pollGithubMine,
  "jira-poll": pollJira,
  "linear-poll": pollLinear,
  "slack-poll": pollSlack,
  imap: pollImap,
  ics: pollIcs,
  folder: pollFolder,
};
