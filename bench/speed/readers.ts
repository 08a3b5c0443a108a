import { readDelivery } from "@muster/connectors";
import { splitBytes } from "@muster/sources";
import { line, type Measure, milliseconds } from "./measure.ts";
import { type IssueSignal, reportsOf } from "./reports.ts";

const flat = (text: string): string => text.replace(/\s+/g, " ");
const cell = (text: string): string => `"${text.replaceAll('"', '""')}"`;
const clock = (seconds: number): string => `${new Date(seconds * 1000).toISOString().slice(11, 23)}`;

/** The same reports as each kind of file holds them. */
const formats: Record<string, (reports: IssueSignal[]) => string> = {
  "signals.jsonl": (reports) => reports.map((report) => JSON.stringify(report)).join("\n"),
  "github.json": (reports) =>
    JSON.stringify(
      reports.map(({ title, body, at }, number) => ({
        ...{ number: number + 1, title, body, state: "open", updated_at: at, user: { login: "ana" } },
        html_url: `https://github.com/example/shop/issues/${number + 1}`,
      })),
    ),
  "jira.json": (reports) =>
    JSON.stringify({
      issues: reports.map(({ id, title, body, at }) => ({
        key: id,
        fields: { summary: title, description: body, updated: at, status: { name: "Open" } },
      })),
    }),
  "jira.csv": (reports) =>
    ["Issue key,Summary,Description", ...reports.map(({ id, title, body }) => [id, title, body].map(cell))].join("\n"),
  "slack/general/2020-01-01.json": (reports) =>
    JSON.stringify(
      reports.map(({ body, at }) => ({
        type: "message",
        user: "U1",
        text: body,
        ts: (Date.parse(at) / 1000).toFixed(6),
      })),
    ),
  "mail.mbox": (reports) =>
    reports
      .map(({ id, title, body, at }) => {
        const head = `From: ana@example.com\nMessage-ID: <${id}@example.com>\nDate: ${new Date(at).toUTCString()}`;
        return `From ana@example.com Wed Jan  1 00:00:00 2020\n${head}\nSubject: ${flat(title)}\n\n${body.replace(/^From /gm, ">From ")}\n`;
      })
      .join("\n"),
  "calendar.ics": (reports) => {
    const events = reports.flatMap(({ id, title, body, at }) => [
      ...["BEGIN:VEVENT", `UID:${id}`, `DTSTART:${at.replace(/[-:]|\.000/g, "")}`, "DURATION:PT30M"],
      ...[`SUMMARY:${flat(title)}`, `DESCRIPTION:${flat(body)}`, "END:VEVENT"],
    ]);
    return ["BEGIN:VCALENDAR", "VERSION:2.0", ...events, "END:VCALENDAR"].join("\r\n");
  },
  "meeting.vtt": (reports) => {
    const cues = reports.map(
      ({ title }, at) => `${clock(at)} --> ${clock(at + 1)}\n<v Speaker ${at % 3}>${flat(title)}`,
    );
    return ["WEBVTT", ...cues].join("\n\n");
  },
};

async function read(name: string, bytes: Buffer): Promise<void> {
  for await (const part of splitBytes(name, bytes)) {
    const { signals, rejects } = await readDelivery(part, { zone: "UTC" });
    if (!signals.length) throw new Error(`${name} was not read: ${rejects[0]?.cause}`);
  }
}

/** From a file's bytes to signals, at two sizes to show that the rate holds. */
export const readerRates: Measure = async function* ({ texts }) {
  for (const [name, write] of Object.entries(formats)) {
    const rateAt = async (count: number): Promise<number> => {
      const bytes = Buffer.from(write(reportsOf(texts, count)));
      return bytes.length / 1000 / (await milliseconds(() => read(name, bytes)));
    };
    await rateAt(2000);
    yield line`Reading ${name}: ${await rateAt(2000)} MB a second for 2,000 records, ${await rateAt(20_000)} for 20,000`;
  }
};
