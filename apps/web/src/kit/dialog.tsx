import { Dialog } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { createShared } from "./shared.ts";

const shown = createShared<{ key: number; title: string; content: ReactNode } | null>(null);
let opened = 0;
/** Noted here, since a field takes the focus before the kit can see where it came from. */
let opener: HTMLElement | null = null;

/** There is one dialog at a time: a new one takes the place of the last. The answer closes it, if it is still shown. */
export function showDialog(title: string, content: ReactNode): () => void {
  const key = opened++;
  if (!isDialogOpen()) opener = document.activeElement as HTMLElement | null;
  shown.set({ key, title, content });
  return () => shown.get()?.key === key && closeDialog();
}

export function closeDialog(): void {
  shown.set(null);
  opener?.focus();
}

export function isDialogOpen(): boolean {
  return shown.get() !== null;
}

/** For a field's `ref`. It takes the focus in the same frame, so that no key of a fast typist is lost. */
export function takeFocus(field: HTMLElement | null): void {
  field?.focus();
}

export function Dialogs(): ReactNode {
  const dialog = shown.use();
  if (!dialog) return null;
  return (
    <Dialog.Root open onOpenChange={closeDialog}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className="dialog" finalFocus={false}>
          <Dialog.Title>{dialog.title}</Dialog.Title>
          <Fragment key={dialog.key}>{dialog.content}</Fragment>
          <Dialog.Close className="button quiet icon dialog-close" aria-label="Close">
            <X />
          </Dialog.Close>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
