import type { Pollers } from "../poller.ts";

export const pollers: Pollers = {
  ics: {
    title: "A calendar's address",
    every: 900,
    asks: "the calendar's secret address",
    setup: "Google calls it the secret address in iCal format. In Outlook and iCloud, publish the calendar.",
    secretIsAddress: true,
    load: async () => (await import("./poll.ts")).pollIcs,
  },
};
