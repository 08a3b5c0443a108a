import type { ReactNode } from "react";
import { hasCode, useRead } from "../api/read.ts";
import logo from "./logo.svg";
import { Shell } from "./shell.tsx";
import "./shell.css";

/** The page for a member, and for anyone else the way in. */
export function Entrance({ linkRefusal }: { linkRefusal?: string }): ReactNode {
  const { data, error } = useRead("member_me", {});
  const isSignedOut = hasCode(error, "unauthorized");
  if (data && !isSignedOut) return <Shell />;
  if (!error) return null;
  const trouble = isSignedOut ? linkRefusal : error.message;
  return (
    <main className="entrance empty">
      <img src={logo} alt="" width={44} height={44} />
      <h1>Sign in to Muster</h1>
      {trouble && (
        <p className="note amber" role="alert">
          {trouble}
        </p>
      )}
      <p>Run this in a terminal, or ask an admin for a sign-in link.</p>
      <pre>muster open</pre>
    </main>
  );
}
