'use client';

import { useSyncExternalStore, type ReactNode } from 'react';
import { formatInstant, formatRelative, formatUpcoming } from './instants';
import { UNKNOWN } from './numbers';

const TICK_MS = 1000;
const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void): () => void {
  if (listeners.size === 0) timer = setInterval(() => listeners.forEach((tick) => tick()), TICK_MS);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

function Ticking({ at, upcoming }: { at: string | number; upcoming?: boolean }): ReactNode {
  // The snapshot is the text, so a row is drawn again only when its wording changes.
  const text = useSyncExternalStore(
    subscribe,
    () => (upcoming ? formatUpcoming : formatRelative)(at, Math.floor(Date.now() / TICK_MS) * TICK_MS + TICK_MS / 2),
    () => '',
  );
  return (
    <time dateTime={new Date(at).toISOString()} title={formatInstant(at)} className="whitespace-nowrap tabular-nums">
      {text}
    </time>
  );
}

interface RelativeTimeProps {
  at: string | number | null | undefined;
  fallback?: string;
  upcoming?: boolean;
}

export function RelativeTime({ at, fallback = UNKNOWN, upcoming }: RelativeTimeProps): ReactNode {
  return at == null ? <span className="text-muted">{fallback}</span> : <Ticking at={at} upcoming={upcoming} />;
}
