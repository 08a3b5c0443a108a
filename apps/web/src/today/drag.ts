import { type DOMAttributes, useRef, useState } from "react";
import { PIXELS_A_MINUTE, STEP } from "./day-grid.ts";

interface Drag {
  /** How far it has been dragged, until the drop has been answered. */
  minutes: number;
  handlers: DOMAttributes<HTMLElement>;
}

/** Drags a block up or down by quarter hours. A finger drags only by the grip, so that it can still scroll. */
export function useDrag(onDrop: (minutes: number) => Promise<unknown>): Drag {
  const [minutes, setMinutes] = useState(0);
  const from = useRef<number>(undefined);
  const hasMoved = useRef(false);
  const reset = (): void => {
    from.current = undefined;
    setMinutes(0);
  };
  const distanceTo = (y: number): number => Math.round((y - (from.current ?? y)) / PIXELS_A_MINUTE / STEP) * STEP;
  const handlers: Drag["handlers"] = {
    onPointerDown({ button, clientY, pointerId, target }) {
      if (button !== 0) return;
      from.current = clientY;
      hasMoved.current = false;
      (target as Element).setPointerCapture(pointerId);
    },
    onPointerMove({ clientY }) {
      if (from.current === undefined) return;
      hasMoved.current ||= distanceTo(clientY) !== 0;
      setMinutes(distanceTo(clientY));
    },
    async onPointerUp({ clientY }) {
      const distance = distanceTo(clientY);
      from.current = undefined;
      if (distance) await onDrop(distance);
      setMinutes(0);
    },
    onPointerCancel: reset,
    onClickCapture(event) {
      if (hasMoved.current) event.preventDefault();
      hasMoved.current = false;
    },
  };
  return { minutes, handlers };
}
