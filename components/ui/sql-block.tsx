import type { ReactNode } from 'react';
import { cn } from './cn';
import { CopyButton } from './copy-button';
import { colourSql, SQL_COLOURS } from './sql-colours';

interface SqlBlockProps {
  sql: string;
  label?: string;
  /** For the scrolling text, such as another greatest height. */
  className?: string;
}

export function SqlBlock({ sql, label = 'SQL', className }: SqlBlockProps): ReactNode {
  return (
    <div className="relative min-w-0 rounded-md border bg-canvas">
      <pre
        role="group"
        aria-label={label}
        tabIndex={0}
        className={cn(
          'max-h-96 overflow-auto rounded-md py-2 pr-10 pl-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap text-fg [font-variant-ligatures:none]',
          className,
        )}
      >
        {colourSql(sql).map((piece, index) => (
          <span key={index} className={SQL_COLOURS[piece.kind]}>
            {piece.text}
          </span>
        ))}
      </pre>
      <CopyButton text={sql} label={`Copy ${label}`} className="absolute top-1 right-1" />
    </div>
  );
}
