import { builtInInterpreter } from "@muster/judge/built-in";
import { answering } from "../model/ask.fixture.ts";
import type { Brief, Evidence, ResearchSource } from "./inquiry.ts";

export const CAUSE = "The export failed because the disk on worker-3 was full.";

export function source(text: string, fields: Partial<ResearchSource> = {}): ResearchSource {
  const signal = { source: "chat", id: text.slice(0, 12) };
  return {
    origin: { kind: "signal", title: "", author: "ravi", at: null, url: null, task_id: null, signal },
    ...{ text, subject: "", aliases: [], isThread: false, isMixed: false },
    provenance: { signal_ids: [text.length], task_ids: [], isPrivate: false },
    ...fields,
  };
}

export function briefOf(question = "Why did the export fail?", fields: Partial<Brief> = {}): Brief {
  return { question, background: "", audience: "technical", words: 300, documents: [], ...fields };
}

export function evidenceOf(...quotes: string[]): Evidence {
  return {
    isSufficient: true,
    findings: quotes.map((quote) => ({ claim: quote, quote, confidence: "high", origin: source(quote).origin })),
    unsourced: [],
    uncertainty: "Only one source says so.",
    provenance: { signal_ids: [], task_ids: [], isPrivate: false },
  };
}

export function written(summary = "The disk on worker-3 was full [1].") {
  const draft = { text: `${summary}\n\nKey uncertainty: What filled the disk.`, by: "model" as const };
  return { brief: briefOf(), evidence: evidenceOf(CAUSE), draft };
}

/** With replies, a model that gives them. */
export function toolsOf(replies?: Record<string, unknown>, sources: ResearchSource[] = [source(CAUSE)]) {
  return {
    ask: replies && answering(replies),
    search: async () => sources,
    interpreter: builtInInterpreter,
    zone: "UTC",
  };
}
