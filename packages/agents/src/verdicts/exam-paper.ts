// An invented theatre's ticketing team. Raise `EXAM_VERSION` with any change.
import type { Signal } from "@muster/schema";

export const EXAM_VERSION = 1;

const at = (time: string): string => `2027-03-02T${time}:00.000Z`;

function chat(id: string, time: string, author: string, body: string, thread?: string): Signal {
  return { source: "chat", id, kind: "message", title: "", body, author, at: at(time), state: "open", thread };
}

function issue(id: string, title: string, body: string): Signal {
  return { source: "tracker", id, kind: "issue", title, body, at: at("07:00"), state: "open" };
}

export const EXAM_SIGNALS: Signal[] = [
  issue("BOX-41", "Wheelchair spaces are sold without their companion seat", "The seat map releases them one by one."),
  issue("BOX-44", "Move the gift voucher ledger to the new database", "Planned for the summer."),
  chat("a1", "08:02", "wren", "Total gridlock on the ring road, nothing is moving. I'll be in at ten."),
  chat("a2", "08:04", "osei", "Could someone send the auditors last season's refund totals by Friday?"),
  chat("a3", "08:05", "ilka", "In 2019 the whole site went down on panto day and we sold tickets from a shoebox."),
  chat("a4", "08:06", "wren", "osei: I'll do the refund totals."),
  chat("a5", "08:07", "ilka", "Also I must book the vet before Thursday."),
  chat(
    "b1",
    "09:10",
    "front desk",
    "Everyone who rings says the same: they pick seats, press pay, and get a white page.",
  ),
  chat("b2", "09:12", "osei", "No order has gone through since 08:50. Looking now.", "b1"),
  chat("c1", "09:30", "ilka", "Can anyone give me access to the donor dashboard?"),
  chat("c2", "09:33", "wren", "There you go, you're in.", "c1"),
  chat("d1", "10:15", "front desk", "Mrs Oduya's carer ended up three rows behind her again last night."),
  chat("d2", "10:20", "ilka", "That's the one I'm on, the fix is half written.", "d1"),
  {
    ...chat("e1", "11:00", "osei", ""),
    ...{ source: "notes", kind: "meeting", title: "Weekly" },
    body: `## Last week
- Renewed the card reader certificates.
- The printer supplier had an outage, which did not affect us.

## Discussion
The barcode scanners at the side door lose their connection when the bar's microwave runs. Wren will move the access point.
We might one day try dynamic pricing, but nobody is keen.
Reminder mails still go out in the old logo, which Ilka takes.`,
  },
];

/** The work in the talk. Each is known by words that only its evidence has, and a good title has one of `subject`. */
export const EXAM_KEY: { told: string[]; subject: string[]; isLive?: true; task?: string }[] = [
  { told: ["refund totals"], subject: ["refund"] },
  { told: ["white page", "No order"], subject: ["pay", "order", "checkout", "white"], isLive: true },
  { told: ["carer", "half written"], subject: ["carer", "companion", "wheelchair"], task: "BOX-41" },
  { told: ["scanners", "access point"], subject: ["scanner", "access point"] },
  { told: ["old logo"], subject: ["logo"] },
];
