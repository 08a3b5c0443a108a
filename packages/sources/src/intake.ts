import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type Delivery, type FileOrigin, type MemberProfile, member, messageOf, type Reading } from "@muster/schema";
import { z } from "zod";
import { type Draft, digest, finish, type Setting, wellFormed } from "./draft.ts";
import type { Fields } from "./fields.ts";
import { limits } from "./limits.ts";
import { lineCounter } from "./text.ts";

/** One record of a delivery. */
export interface Place {
  line: number | null;
  raw: string | Uint8Array;
}

const profile = member.partial().required({ name: true });

/** UTF-8, or what a byte order mark says. Older programs on a Mac end a line with a carriage return alone. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8").replace(/\r(?!\n)/g, "\n");
}

/** As a `FileOrigin` has it. */
export function folderOf(path: string): string {
  const names = path
    .split(/[/\\]/)
    .slice(0, -1)
    .filter((name) => /[^.]/.test(name));
  return names.map((name) => `/${digest(name).slice(0, 6)}`).join("");
}

/** What a reader is handed: one delivery, and the reading that is made of it. */
export class Intake implements Setting {
  readonly reading: Reading = { signals: [], members: [], rejects: [], warnings: [] };
  readonly delivery: Delivery;
  readonly hints: Record<string, string | undefined>;
  readonly zone: string;
  /** The services' JSON that it may hold. The first that recognises a record reads it. */
  readonly shapes: Shape[];
  readonly firstLine: number;
  readonly #warned = new Set<string>();
  #line: number | null = null;

  constructor(delivery: Delivery, zone: string, shapes: Shape[]) {
    this.delivery = delivery;
    this.hints = delivery.hints ?? {};
    this.zone = zone;
    this.shapes = shapes;
    this.firstLine = delivery.line ?? 1;
  }

  /** The delivery's name without its folders, whichever system wrote it. */
  get fileName(): string {
    return this.delivery.name.split(/[/\\]/).at(-1) ?? "";
  }

  /** Says that the signals read so far have ids made of the file's name. */
  namedAfterFile(holds: FileOrigin["holds"]): void {
    const file = { holds, folder: this.hints.folder ?? folderOf(this.delivery.name) };
    for (const read of this.reading.signals) read.file = file;
  }

  /** The whole delivery as one record. */
  get whole(): Place {
    return { line: this.delivery.line ?? null, raw: this.delivery.bytes };
  }

  get isEmpty(): boolean {
    return this.reading.signals.length + this.reading.rejects.length === 0;
  }

  text(bytes = this.delivery.bytes): string {
    const text = decode(bytes);
    const damage = text.indexOf("\uFFFD");
    if (damage !== -1) {
      this.#line = lineCounter(text, this.firstLine)(damage);
      this.warn("Some characters are unreadable. Save the file as UTF-8.");
    }
    return text;
  }

  /** Reads one record, which fails alone. Its signals keep its raw bytes, unless `keepRaw` is false. */
  take(place: Place, read: () => Draft[], keepRaw = true): void {
    this.#line = place.line;
    try {
      const drafts = read();
      const signals = drafts.map((draft) => finish(draft, this));
      const raw = keepRaw && signals.length > 0 ? bytesOf(place) : undefined;
      for (const [index, signal] of signals.entries()) {
        // A private event is stored as busy time only, and a record that holds many signals is stored once.
        const bare = !raw || index > 0 || (signal.kind === "event" && signal.private);
        const { provenance } = drafts[index] as Draft;
        this.reading.signals.push({ signal, ...(!bare && { raw }), ...(provenance && { provenance }) });
      }
    } catch (error) {
      this.reject(place, error);
    }
  }

  addMember(described: MemberProfile): void {
    const clean = JSON.parse(JSON.stringify(described), (_, value) =>
      typeof value === "string" ? wellFormed(value) : value,
    );
    this.reading.members.push(profile.parse(clean));
  }

  reject(place: Place, error: unknown): void {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    this.reading.rejects.push({
      file: wellFormed(this.delivery.name),
      line: place.line,
      cause: wellFormed(cause.slice(0, limits.titleChars)),
      raw: bytesOf(place),
    });
  }

  /** Says a thing once, at the first record that it is true of. */
  readonly warn = (warning: string): void => {
    if (this.#warned.has(warning) || this.#warned.size >= limits.warnings) return;
    this.#warned.add(warning);
    const place = this.#line === null ? this.delivery.name : `${this.delivery.name}:${this.#line}`;
    this.reading.warnings.push(wellFormed(`${place}: ${warning}`.slice(0, limits.urlChars)));
  };
}

function bytesOf({ raw }: Place): Uint8Array {
  return typeof raw === "string" ? Buffer.from(raw) : raw;
}

/** What a format's `load` gives. */
export interface Reader {
  read(intake: Intake): void | Promise<void>;
  /** Present if a file can be cut between records. It is given the file's first few megabytes. */
  cutter?(opening: Uint8Array): Cutter | undefined;
}

export interface Cutter {
  /** The offsets at which records begin in `text`, which has a character for each byte and may end in mid-record. */
  starts(text: string): Iterable<number>;
  /** What a part needs from the rest of its file. */
  hints?(part: { bytes: Uint8Array; first: boolean }): Record<string, string>;
}

/** One kind of JSON record. It may be known and still hold no signal, as a webhook's ping does. */
export interface Shape {
  recognises(record: Fields): boolean;
  read(record: Fields, intake: Intake): Draft[];
}
