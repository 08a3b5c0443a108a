import { type Instant, MINUTE } from "@muster/schema";
import { useEffect, useState } from "react";
import { now } from "../api/session.ts";

/** The present, for a component that must move with it. */
export function useNow(): Instant {
  const [time, setTime] = useState(now);
  useEffect(() => {
    const timer = setInterval(() => setTime(now()), MINUTE / 4);
    return () => clearInterval(timer);
  }, []);
  return time;
}
