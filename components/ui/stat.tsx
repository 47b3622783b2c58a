import type { ReactNode } from 'react';
import { cn } from './cn';

interface StatProps {
  label: string;
  value: ReactNode;
  hint?: ReactNode;
}

/** A group named by its label. */
export function Stat({ label, value, hint }: StatProps): ReactNode {
  return (
    <div role="group" aria-label={label} className="min-w-0">
      <div className="text-xs text-muted">{label}</div>
      <div className="mt-1 text-xl font-semibold tracking-tight tabular-nums">{value}</div>
      {hint && <div className="mt-0.5 text-xs text-muted">{hint}</div>}
    </div>
  );
}

/** Stats side by side in one frame. */
export function StatRow({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <div
      className={cn(
        'grid grid-cols-2 overflow-hidden rounded-lg border bg-surface md:auto-cols-fr md:grid-flow-col md:grid-cols-none',
        '*:px-4 *:py-3 *:shadow-[1px_0_var(--line),0_1px_var(--line)]',
        className,
      )}
    >
      {children}
    </div>
  );
}
