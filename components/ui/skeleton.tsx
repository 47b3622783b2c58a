import type { ReactNode } from 'react';
import { cn } from './cn';

export function Skeleton({ className }: { className?: string }): ReactNode {
  return <div aria-hidden className={cn('h-4 animate-pulse rounded-md bg-line/60', className)} />;
}

export function SkeletonRows({ rows = 5, className }: { rows?: number; className?: string }): ReactNode {
  return (
    <div role="status" aria-label="Loading" className={cn('flex flex-col gap-4 p-4', className)}>
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="flex gap-4">
          <Skeleton className="w-1/4" />
          <Skeleton className={row % 2 === 0 ? 'w-1/2' : 'w-1/3'} />
          <Skeleton className="ml-auto w-12" />
        </div>
      ))}
    </div>
  );
}
