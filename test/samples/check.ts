/** Usage: node test/samples/check.ts FOLDER. Reads each file in a folder of samples and compares it with EXPECTED.md. */
import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, type Reading } from "@muster/schema";
import { checkCalendar } from "./calendars.ts";
import { type Entry, entriesOf, factsOf } from "./expected.ts";
import { type Checks, readPath, type Sample } from "./sample.ts";
import { email, slack, transcripts } from "./talk.ts";
import { alerts, forge, jira } from "./work.ts";

const sections: Record<string, Checks> = {
  alerts,
  email,
  gitea: forge,
  github: forge,
  gitlab: forge,
  jira,
  slack,
  transcripts,
};

async function checkEntry(folder: string, entry: Entry): Promise<void> {
  const reading = await readPath(join(folder, entry.section, entry.file));
  const signals = reading.signals.map(({ signal }) => signal);
  const sample: Sample = {
    ...entry,
    reading,
    signals,
    facts: factsOf(entry.text),
    get first() {
      return signals[0] ?? assert.fail("It gave no signal.");
    },
  };
  assertNoRejects(reading);
  if (entry.section === "calendar") checkCalendar(sample);
  else checkFacts(sample);
}

function checkFacts(sample: Sample): void {
  const checks = sections[sample.section] ?? {};
  assert.ok(
    [...sample.facts.keys()].some((label) => checks[label]),
    "None of its facts can be compared.",
  );
  for (const [label, expected] of sample.facts) {
    try {
      assert.notEqual(checks[label], undefined, "No check is written for this fact.");
      checks[label]?.(expected as never, sample);
    } catch (error) {
      throw new Error(`${label}: ${messageOf(error)}`);
    }
  }
}

/** A folder that EXPECTED.md does not describe must still be read whole. */
async function checkUnlisted(path: string): Promise<void> {
  const reading = await readPath(path);
  assertNoRejects(reading);
  assert.ok(reading.signals.length > 0, "It gave no signal.");
}

function assertNoRejects({ rejects }: Reading): void {
  assert.deepEqual(
    rejects.map(({ file, cause }) => `${file}: ${cause}`),
    [],
  );
}

async function casesIn(folder: string): Promise<[name: string, check: () => Promise<void>][]> {
  const entries = entriesOf(await readFile(join(folder, "EXPECTED.md"), "utf8"));
  const unlisted = (await readdir(folder, { withFileTypes: true }))
    .filter((child) => child.isDirectory() && !entries.some(({ section }) => section === child.name))
    .map(({ name }): [string, () => Promise<void>] => [`${name}/`, () => checkUnlisted(join(folder, name))]);
  const listed = entries.map((entry): [string, () => Promise<void>] => [
    `${entry.section}/${entry.file}`,
    () => checkEntry(folder, entry),
  ]);
  return [...listed, ...unlisted];
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node test/samples/check.ts FOLDER");
  process.exit(2);
}
const cases = await casesIn(folder);
let failed = 0;
for (const [name, check] of cases) {
  await check().catch((error: unknown) => {
    failed++;
    console.log(`FAILED ${name}\n${messageOf(error)}\n`);
  });
}
console.log(`${cases.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 || cases.length === 0 ? 1 : 0;
