import type { ReactNode } from 'react';

/** Says what a drawing leaves out. */
export function Notes({ notes }: { notes: readonly string[] }): ReactNode {
  if (notes.length === 0) return null;
  return (
    <p role="note" className="text-xs text-muted">
      {notes.join(' ')}
    </p>
  );
}
