import type { ReactNode } from "react";
import Rendered, { type Components } from "react-markdown";
import { OutsideLink } from "../kit/marks.tsx";

const components: Components = {
  a: ({ href, children }) => <OutsideLink url={href}>{children}</OutsideLink>,
  img: ({ alt }) => alt,
};

/** An answer may quote strangers, so its HTML stays text and its images are never fetched. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <Rendered components={components}>{text}</Rendered>
    </div>
  );
}
