import { Toast } from "@base-ui/react/toast";
import { X } from "lucide-react";
import type { ReactNode } from "react";

const manager = Toast.createToastManager();
let latest: string | undefined;

/** Replaces what was last told, so that its button always means the latest change. */
export function tell(title: string, action?: { label: string; run(): void }): void {
  if (latest) manager.close(latest);
  latest = manager.add({ title, actionProps: action && { children: action.label, onClick: action.run } });
}

export function complain(title: string): void {
  manager.add({ title, type: "error", timeout: 12_000 });
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root key={toast.id} toast={toast} className="toast">
      <Toast.Title render={<p />} />
      <Toast.Action className="button" />
      <Toast.Close className="button quiet icon" aria-label="Close" aria-hidden={false}>
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager} timeout={6000}>
      <Toast.Viewport className="toasts">
        <ToastList />
      </Toast.Viewport>
    </Toast.Provider>
  );
}
