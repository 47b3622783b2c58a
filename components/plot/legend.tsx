import type { ReactNode } from 'react';

export function Swatch({ colour, dashed }: { colour: string; dashed?: boolean }): ReactNode {
  if (dashed)
    return (
      <span
        aria-hidden
        className="inline-block w-4 shrink-0 border-t-2 border-dashed"
        style={{ borderColor: colour }}
      />
    );
  return <span aria-hidden className="inline-block size-2 shrink-0 rounded-xs" style={{ background: colour }} />;
}

export function Legend({
  items,
}: {
  items: readonly { label: string; colour: string; dashed?: boolean }[];
}): ReactNode {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted">
      {items.map((item) => (
        <li key={item.label} className="flex items-center gap-1.5">
          <Swatch colour={item.colour} dashed={item.dashed} />
          {item.label}
        </li>
      ))}
    </ul>
  );
}
