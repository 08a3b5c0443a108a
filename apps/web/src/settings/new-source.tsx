import { type SourceTypeName, sourceTypes } from "@muster/schema/source-types";
import { write } from "../api/write.ts";
import { takeFocus } from "../kit/dialog.tsx";
import { Check, type Entered, Field, showForm } from "../kit/form.tsx";
import { choose } from "../kit/picker.tsx";
import { showSecrets } from "../kit/secret.tsx";
import { inWords } from "../kit/words.ts";

async function add(type: SourceTypeName, { text }: Entered): Promise<unknown> {
  const given = Object.keys(sourceTypes[type].settings ?? {}).filter(text);
  const source = await write("source_add", {
    type,
    name: text("name"),
    secret: text("secret") || undefined,
    settings: Object.fromEntries(given.map((name) => [name, text(name)])),
    shared: Boolean(text("shared")),
  });
  if (source?.url)
    showSecrets(`Connect ${source.name}`, source.setup, { URL: source.url, "Secret (shown once)": source.secret });
  return source;
}

function showSourceForm(type: SourceTypeName): void {
  const { title, asks, settings = {}, setup } = sourceTypes[type];
  showForm(title, {
    action: "Add source",
    onSubmit: (entered) => add(type, entered),
    children: (
      <>
        <p className="muted">{setup}</p>
        <Field ref={takeFocus} label="Name" name="name" defaultValue={type} required />
        {Object.entries(settings).map(([name, setting]) => (
          <Field
            key={name}
            label={inWords(setting.about)}
            name={name}
            placeholder={setting.example ?? setting.default}
            required={!setting.optional && !setting.default}
          />
        ))}
        {asks && <Field label={inWords(asks)} name="secret" type="password" autoComplete="new-password" />}
        <Check label="Show its mail and direct messages to the whole team" name="shared" />
      </>
    ),
  });
}

export function showNewSource(): void {
  const choices = Object.entries(sourceTypes).map(([type, { title, every }]) => ({
    label: title,
    hint: every ? "Muster asks it" : "it calls Muster",
    run: () => showSourceForm(type as SourceTypeName),
  }));
  choose({ title: "Add a source", choices });
}
