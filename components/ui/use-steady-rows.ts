'use client';

import { useRef, useState } from 'react';

const HOLD_MS = 3000;

/** The rows that were held, in their order, with their newest content. */
export function steadyRows<T>(held: readonly T[], latest: readonly T[], keyOf: (row: T) => string): T[] {
  const byKey = new Map(latest.map((row) => [keyOf(row), row]));
  return held.map((row) => byKey.get(keyOf(row)) ?? row);
}

interface Steady<T> {
  rows: readonly T[];
  /** Spread onto the element around the rows. */
  handlers: { onMouseMove: () => void; onMouseLeave: () => void };
}

/** While the pointer moves over a live list, its rows update but do not come, go or change places. */
export function useSteadyRows<T>(latest: readonly T[], keyOf: (row: T) => string): Steady<T> {
  const [held, setHeld] = useState<readonly T[] | null>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  function release(): void {
    setHeld(null);
  }

  function hold(): void {
    setHeld(held ?? latest);
    // Typing may be a search, whose result must show at once.
    if (!held) window.addEventListener('keydown', release, { once: true });
    clearTimeout(timer.current);
    timer.current = setTimeout(release, HOLD_MS);
  }

  return {
    rows: held ? steadyRows(held, latest, keyOf) : latest,
    handlers: { onMouseMove: hold, onMouseLeave: release },
  };
}
