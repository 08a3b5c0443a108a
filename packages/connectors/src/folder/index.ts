import type { Pollers } from "../poller.ts";

export const pollers: Pollers = {
  folder: {
    title: "A watched folder",
    every: 10,
    settings: { path: { about: "the folder, on the worker's machine", example: "/srv/inbox", shape: /^\// } },
    setup: "Save files of any format that Muster reads there. They are never moved or changed.",
    load: async () => (await import("./poll.ts")).pollFolder,
  },
};
