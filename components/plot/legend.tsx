import type { ReactNode } from 'react';

export function Swatch({ colour }: { colour: string }): ReactNode {
  return <span aria-hidden className="inline-block size-2 shrink-0 rounded-xs" style={{ background: colour }} />;
}

export function Legend({ items }: { items: readonly { label: string; colour: string }[] }): ReactNode {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted">
      {items.map((item) => (
        <li key={item.label} className="flex items-center gap-1.5">
          <Swatch colour={item.colour} />
          {item.label}
        </li>
      ))}
    </ul>
  );
}
