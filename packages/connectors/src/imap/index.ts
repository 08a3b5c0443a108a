import type { Pollers } from "../poller.ts";

export const pollers: Pollers = {
  imap: {
    title: "A mailbox, over IMAP",
    every: 120,
    asks: "the mailbox's password",
    settings: {
      host: { about: "the IMAP server", example: "imap.example.com", shape: /^[\w.:-]+$/ },
      user: { about: "the account", example: "mina@example.com" },
      port: { about: "993 for TLS, or another for STARTTLS", default: "993", shape: /^\d{1,5}$/ },
      mailbox: { about: "the folder to read", default: "INBOX" },
    },
    setup: "Gmail, iCloud and Fastmail need an app password. Muster only reads, and leaves mail unread.",
    load: async () => (await import("./poll.ts")).pollImap,
  },
};
