import type { CSSProperties, ReactNode } from "react";

export type Colour = "red" | "amber" | "green" | "blue";

export function Badge({ colour, children }: { colour?: Colour; children: ReactNode }): ReactNode {
  return <span className={`badge ${colour ?? ""}`}>{children}</span>;
}

/** Its figure must stand beside it in words. */
export function Bar({ share, colour }: { share: number; colour?: Colour }): ReactNode {
  return (
    <span className={`meter ${colour ?? ""}`}>
      <span style={{ width: `${Math.min(1, share || 0) * 100}%` }} />
    </span>
  );
}

export function Avatar({ name }: { name: string | null }): ReactNode {
  if (!name) return <span className="avatar nobody" role="img" aria-label="Unassigned" />;
  const letters = [...name];
  const hue = letters.reduce((hash, letter) => (hash * 37 + (letter.codePointAt(0) ?? 0)) % 359, 0);
  return (
    <span className="avatar" role="img" aria-label={name} title={name} style={{ "--hue": hue } as CSSProperties}>
      {letters.slice(0, 2)}
    </span>
  );
}

/** An address from outside is a link only if it leads to the web. */
export function OutsideLink({ url, children }: { url?: string | null; children: ReactNode }): ReactNode {
  if (!url || !/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a className="link" href={url} title={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
