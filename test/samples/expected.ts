/** One file's entry in an EXPECTED.md. */
export interface Entry {
  /** Its folder, such as `email`. */
  section: string;
  /** The prose under the folder's heading. */
  preface: string;
  file: string;
  text: string;
}

export function entriesOf(markdown: string): Entry[] {
  return markdown
    .split(/^## /m)
    .slice(1)
    .flatMap((chapter) => {
      const section = chapter.slice(0, chapter.search(/[/\r\n]/));
      const preface = chapter.slice(0, chapter.indexOf("\n- **"));
      const items = [...chapter.matchAll(/^- \*\*(.+?)\*\*: (.*)$/gm)];
      return items.map(([, file = "", text = ""]) => ({ section, preface, file, text }));
    });
}

/** The facts in an entry such as: title `"Fix it"`; number 3. A remark with no value is none. */
export function factsOf(text: string): Map<string, unknown> {
  const facts = text.matchAll(/(?:^|; )([a-z][a-z ]*?) (?:`((?:"(?:[^"\\]|\\.)*"|[^`"])*)`|(\d+))(?=[;.]|$)/g);
  return new Map(Array.from(facts, ([, label = "", json, number]) => [label, JSON.parse(json ?? number ?? "")]));
}
