import type { ReactNode } from 'react';
import { cn } from './cn';
import { toneFill, type Tone } from './tone';

interface ProgressProps {
  label: string;
  /** From 0 to 1; null while the total is not known. */
  share: number | null;
  tone?: Tone;
  className?: string;
}

export function Progress({ label, share, tone = 'info', className }: ProgressProps): ReactNode {
  const percent = share === null ? undefined : Math.round(Math.min(1, Math.max(0, share)) * 100);
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className={cn('h-1.5 overflow-hidden rounded-full bg-line', className)}
    >
      <div
        // Pale, or an unknown share would pass for a complete one.
        className={cn(
          'h-full rounded-full transition-[width] duration-500',
          share === null && 'animate-pulse opacity-30',
        )}
        style={{ width: `${percent ?? 100}%`, background: toneFill(tone) }}
      />
    </div>
  );
}
