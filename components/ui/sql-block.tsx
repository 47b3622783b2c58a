import type { ReactNode } from 'react';
import { cn } from './cn';
import { CopyButton } from './copy-button';
import { colourSql, type SqlPiece } from './sql-colours';

const COLOURS: Record<SqlPiece['kind'], string | undefined> = {
  plain: undefined,
  comment: 'text-muted italic',
  string: 'text-good',
  number: 'text-warn',
  keyword: 'text-violet',
  call: 'text-info',
};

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
          <span key={index} className={COLOURS[piece.kind]}>
            {piece.text}
          </span>
        ))}
      </pre>
      <CopyButton text={sql} label={`Copy ${label}`} className="absolute top-1 right-1" />
    </div>
  );
}
