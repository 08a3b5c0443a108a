import type { UseQueryResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Titled {
  title: string;
  /** Shown beside the title. */
  aside?: ReactNode;
  children?: ReactNode;
}

export function View({ title, aside, children }: Titled): ReactNode {
  return (
    <>
      <title>{`${title} · Muster`}</title>
      <header className="bar">
        <h1>{title}</h1>
        {aside}
      </header>
      {children}
    </>
  );
}

export function Section({ title, aside, children }: Titled): ReactNode {
  return (
    <section className="section">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A part that scrolls by itself, also by keyboard. */
export function Scroller({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: without the focus, no key could scroll it.
    <section className={`scroller ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function Empty({ icon: Icon, title, children }: Omit<Titled, "aside"> & { icon: LucideIcon }): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Shows a read's answer, or why there is none. An earlier answer outlasts a failure. */
export function Loaded<Data>({
  read,
  children,
}: {
  read: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  if (read.data !== undefined) return children(read.data);
  if (!read.error) return <div className="loading" role="status" aria-label="Loading" />;
  return (
    <p className="note red" role="alert">
      {read.error.message}
    </p>
  );
}
