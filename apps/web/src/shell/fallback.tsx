import { messageOf } from "@muster/schema";
import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { Empty } from "../kit/layout.tsx";

/** Stands in for a view that failed, as when the server was upgraded under an open page. */
export class Fallback extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <main>
        <Empty icon={CircleAlert} title="This view could not be shown">
          <p>{this.state.fault}</p>
          <Button onClick={() => location.reload()}>Reload</Button>
        </Empty>
      </main>
    );
  }
}
