import { expect, test } from "vitest";
import { readFile } from "../read.fixture.ts";

const event = (...lines: string[]) => ["BEGIN:VEVENT", ...lines, "END:VEVENT"].join("\r\n");
const read = (...parts: string[]) => readFile(["BEGIN:VCALENDAR", ...parts, "END:VCALENDAR"].join("\r\n"));
const NINE = "DTSTART:20270104T090000Z";
const series = [
  "UID:s",
  "SUMMARY:Stand-up",
  "DTSTART;TZID=Asia/Tokyo:20270104T090000",
  "DURATION:PT15M",
  "RRULE:FREQ=DAILY",
];
const moved = event(
  "UID:s",
  "SUMMARY:Late",
  "RECURRENCE-ID;TZID=Asia/Tokyo:20270105T090000",
  "DTSTART:20270105T030000Z",
);

test("a moved occurrence is its own signal and an exception to its series, however far apart they are", async () => {
  const others = Array.from({ length: 600 }, (_, n) => event(`UID:${n}`, NINE));
  const { signals, parts } = await read(
    event(...series, "EXDATE;VALUE=DATE:20270107", "RDATE:20270109T050000Z"),
    ...others,
    moved,
  );
  expect(parts).toHaveLength(3);
  expect(signals[0]).toMatchObject({
    end: "2027-01-04T00:15:00.000Z",
    timezone: "Asia/Tokyo",
    personal: true,
    also: ["2027-01-09T05:00:00.000Z"],
    except: ["2027-01-05T00:00:00.000Z", "2027-01-07T00:00:00.000Z"],
  });
  expect(signals.at(-1)?.id).toBe("s/2027-01-05T00:00:00.000Z");
});

test("a private series is busy time only, with its moved occurrences and raw bytes", async () => {
  const { signals, raws } = await read(event(...series, "CLASS:PRIVATE", "ATTENDEE:mailto:doctor@example.com"), moved);
  expect(signals.map(({ title }) => title)).toEqual(["Busy", "Busy"]);
  expect(JSON.stringify([signals, raws])).not.toMatch(/Stand-up|Late|doctor/);
});

test.each([
  ["TZID=Tokyo Standard Time:20270704T090000", "2027-07-04T00:00:00.000Z"],
  ['TZID="(UTC-08:00) Pacific Time (US & Canada)":20270704T090000', "2027-07-04T16:00:00.000Z"],
  ["TZID=/vendor.example/2005/Europe/London:20270704T090000", "2027-07-04T08:00:00.000Z"],
  ['TZID="Tokyo Standard Time:20270704T090000"', "2027-07-04T00:00:00.000Z"],
  ["TZID=Office:20270704T090000", "2027-07-04T03:15:00.000Z"],
  ["VALUE=DATE-TIME:20270704T090000", "2027-07-04T07:00:00.000Z"],
  ["X-NOTE=date:20270704", "2027-07-04"],
])("a start of %s is %s", async (start, time) => {
  const office =
    "BEGIN:VTIMEZONE\nTZID:Office\nBEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:+0545\nTZOFFSETTO:+0545\nEND:STANDARD\nEND:VTIMEZONE";
  const { signals, warnings } = await read(office, event("UID:1", `DTSTART;${start}`));
  expect([signals[0]?.start, warnings]).toEqual([time, []]);
});

test("a zone that the file does not define is guessed aloud", async () => {
  expect((await read(event("DTSTART;TZID=Somewhere:20270104T090000"))).warnings[0]).toContain("had to guess");
});

test("a fetch's stamp and an alarm's text change nothing", async () => {
  const again = await read(
    event(...series, "DTSTAMP:20270301T000000Z", "BEGIN:VALARM", "DESCRIPTION:Ring", "END:VALARM"),
  );
  expect(again.signals).toEqual((await read(event(...series))).signals);
});

test("an event that is cancelled, or that the calendar's owner declined, is dismissed", async () => {
  const declined = event("UID:2", NINE, "ATTENDEE;PARTSTAT=DECLINED:mailto:Mina@example.com");
  const { signals } = await read("X-WR-CALNAME:mina@example.com", event("UID:1", NINE, "STATUS:CANCELLED"), declined);
  expect(signals.map(({ state }) => state)).toEqual(["dismissed", "dismissed"]);
});

test("a broken event fails alone", async () => {
  const { signals, rejects } = await read(event("UID:1", "DTSTART:soon"), "BEGIN:VEVENT", event(...series));
  expect([signals.length, rejects.map(({ line }) => line)]).toEqual([1, [2, 6]]);
});

test("a line with endless parameters is refused", async () => {
  expect((await read(event(`DTSTART${";a=b".repeat(10_000)}:20270104`))).rejects[0]?.cause).toContain("parameters");
});

test("a line folded in the middle of a character is read whole", async () => {
  const folded = Buffer.from(event(NINE, "SUMMARY:Caf\xC3\r\n \xA9"), "latin1");
  expect((await readFile(folded)).signals[0]?.title).toBe("Café");
});
