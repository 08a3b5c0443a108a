/** Usage: node test/samples/limits.ts [--large | --mbox]. Times the readers in CPU time, and fails if one is not linear or bounded. */
import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { readDelivery } from "@muster/connectors";
import { splitBytes, splitPaths } from "@muster/sources";

const SIZE = process.argv.includes("--large") ? 1_000_000 : 100_000;
/** Ten times the input may cost this much more. A quadratic reader costs a hundred times. */
const MOST_GROWTH = 30;
const TOO_QUICK_TO_JUDGE_MS = 150;
const MBOX_BYTES = 2 ** 30;
const MOST_MBOX_MEGABYTES = 500;

const MAIL = "From: a@example.com\nSubject: Hello\nMessage-ID: <1@example.com>\n";
const EVENT = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20270104T090000Z\n";

/** Each place where a reader takes text of any length, as what goes before and after it. */
const frames: Record<string, [string, string]> = {
  bare: ["", ""],
  "json array": ["[{}", "]"],
  "json lines": ['{"source":"s","id":"1","title":"t"}\n', ""],
  "mail header": [`${MAIL}References: `, "\n\nHello"],
  "mail text": [`${MAIL}\n`, ""],
  "mail html": [`${MAIL}Content-Type: text/html\n\n`, ""],
  mbox: [`From a Mon Jan  4 09:00:00 2027\n${MAIL}\n`, ""],
  calendar: [`${EVENT}DESCRIPTION:`, "\nEND:VEVENT"],
  "calendar time": [`${EVENT}RRULE:FREQ=DAILY\nEXDATE;TZID=`, "\nEND:VEVENT"],
  transcript: ["WEBVTT\n\n00:01.000 --> 00:02.000\n", ""],
  notes: [`# Notes\n\n${"We talked about the launch.\n".repeat(700)}`, ""],
  csv: ["Title,Due,Labels,Priority\n", ""],
};

/** Records whose every text is the filler. */
const records: Record<string, (text: string) => unknown> = {
  own: (text) => ({ source: text, id: text, title: text, body: text, urgency: text, labels: text, at: text }),
  github: (text) => ({ number: 1, title: text, body: text, labels: [text], html_url: text, base: { ref: "main" } }),
  slack: (text) => ({ type: "message", ts: "1800000000.1", text }),
  jira: (text) => ({ key: "A-1", self: text, fields: { summary: text, description: text, status: { name: text } } }),
  alert: (text) => ({ status: "firing", alerts: [{ labels: { alertname: text, instance: text, severity: text } }] }),
};

const fillers = [
  " ",
  "\n",
  "a",
  "1",
  '"',
  "<",
  "<b>",
  "<!--",
  "{",
  '{"a":[\n',
  "[",
  "]",
  "\\",
  ",",
  '",',
  "> ",
  "-",
  "`",
  "fixes ",
  "From a\n",
  "On 1 wrote:\n",
  "a:\n",
  "a;b=",
  "\n ",
  "x,2027-01-04\n",
  "\nEND:VEVENT\nBEGIN:VEVENT",
];

async function cpuMs(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function readAll(text: string): Promise<void> {
  for await (const part of splitBytes("file", Buffer.from(text))) await readDelivery(part, { zone: "UTC" });
}

async function timeOwnFormat(): Promise<void> {
  const signal = {
    source: "github",
    kind: "issue",
    title: "Cart total ignores coupons",
    author: "mina",
    labels: ["bug"],
  };
  const body = "The total is wrong when a coupon is applied twice.\n".repeat(22);
  const lines = Array.from({ length: 250 }, (_, id) =>
    JSON.stringify({ ...signal, id, body, at: "2027-01-04T10:00:00Z" }),
  );
  const delivery = { name: "signals", bytes: Buffer.from(lines.join("\n")), hints: { format: "muster" } };
  const hundredTimes = async (): Promise<void> => {
    for (let round = 0; round < 100; round++) await readDelivery(delivery, { zone: "UTC" });
  };
  await hundredTimes();
  const micros = ((await cpuMs(hundredTimes)) * 1000) / (100 * lines.length);
  console.log(`Muster's own format: ${micros.toFixed(1)} µs for a record of ${lines[0]?.length} bytes`);
}

async function checkGrowth(): Promise<boolean> {
  const inputs = [
    ...Object.entries(frames).map(([name, [before, after]]) => ({
      name,
      make: (text: string) => before + text + after,
    })),
    ...Object.entries(records).map(([name, record]) => ({
      name,
      make: (text: string) => JSON.stringify(record(text)),
    })),
  ];
  let slow = 0;
  for (const { name, make } of inputs) {
    for (const filler of fillers) {
      const cost = (size: number): Promise<number> => cpuMs(() => readAll(make(`a${"".padEnd(size, filler)}a`)));
      const [small, large] = [await cost(SIZE / 10), await cost(SIZE)];
      if (large < TOO_QUICK_TO_JUDGE_MS || large < small * MOST_GROWTH) continue;
      console.log(`${name} with ${JSON.stringify(filler)}: ${small.toFixed(0)} ms, then ${large.toFixed(0)} ms`);
      slow++;
    }
  }
  console.log(`${inputs.length * fillers.length} awkward inputs at two sizes: ${slow} grow faster than their size`);
  return slow === 0;
}

function* mailbox(): Generator<string> {
  const body = "Could you look at the report before the review?\n".repeat(400);
  for (let id = 0; id * body.length < MBOX_BYTES; id++) {
    yield `From a Mon Jan  4 09:00:00 2027\n${MAIL.replace("<1@", `<${id}@`)}\n${body}\n`;
  }
}

async function checkMbox(): Promise<boolean> {
  const folder = await mkdtemp(join(tmpdir(), "muster-mbox-"));
  try {
    await pipeline(mailbox, createWriteStream(join(folder, "mail")));
    let mails = 0;
    const ms = await cpuMs(async () => {
      for await (const part of splitPaths([folder])) mails += part.records;
    });
    const megabytes = Math.round(process.resourceUsage().maxRSS / 1024);
    console.log(`A 1 GB mbox: ${mails} mails split in ${(ms / 1000).toFixed(1)} s, in at most ${megabytes} MB`);
    return megabytes < MOST_MBOX_MEGABYTES;
  } finally {
    await rm(folder, { recursive: true });
  }
}

if (process.argv.includes("--mbox")) {
  process.exitCode = (await checkMbox()) ? 0 : 1;
} else {
  await timeOwnFormat();
  process.exitCode = (await checkGrowth()) ? 0 : 1;
}
