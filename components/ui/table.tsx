import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

/** Written out, so that Tailwind finds them. */
const WIDE_ONLY = {
  2: 'max-sm:[&_tr>:nth-child(2)]:hidden',
  3: 'max-sm:[&_tr>:nth-child(3)]:hidden',
  4: 'max-sm:[&_tr>:nth-child(4)]:hidden',
  5: 'max-sm:[&_tr>:nth-child(5)]:hidden',
  6: 'max-sm:[&_tr>:nth-child(6)]:hidden',
};

interface TableProps extends ComponentProps<'table'> {
  label: string;
  /** For the scrolling frame, such as a greatest height. */
  frameClassName?: string;
  /** Columns, counted from 1, that a phone leaves out to keep each row's buttons in sight. */
  wideOnly?: (keyof typeof WIDE_ONLY)[];
}

export function Table({ label, frameClassName, wideOnly, className, ...rest }: TableProps): ReactNode {
  return (
    <div tabIndex={0} className={cn('relative overflow-auto -outline-offset-2', frameClassName)}>
      <table
        aria-label={label}
        {...rest}
        className={cn(
          'w-full border-separate border-spacing-0 [&_tbody_tr:last-child>*]:border-b-0',
          wideOnly?.map((column) => WIDE_ONLY[column]),
          className,
        )}
      />
    </div>
  );
}

export function Tr({ className, ...rest }: ComponentProps<'tr'>): ReactNode {
  return <tr {...rest} className={cn('hover:bg-subtle/50', className)} />;
}

interface Aligned {
  numeric?: boolean;
}

const CELL = 'border-b px-3 first:pl-4 last:pr-4';

export function Th({ numeric, className, ...rest }: ComponentProps<'th'> & Aligned): ReactNode {
  return (
    <th
      scope="col"
      {...rest}
      className={cn(
        CELL,
        'sticky top-0 z-10 h-8 bg-surface text-xs font-medium whitespace-nowrap text-muted',
        numeric ? 'text-right' : 'text-left',
        className,
      )}
    />
  );
}

export function Td({ numeric, className, ...rest }: ComponentProps<'td'> & Aligned): ReactNode {
  return (
    <td {...rest} className={cn(CELL, 'py-2', numeric && 'text-right whitespace-nowrap tabular-nums', className)} />
  );
}

/** The head of a table whose last column holds each row's buttons. */
export function HeadRow({ columns }: { columns: string[] }): ReactNode {
  return (
    <thead>
      <tr>
        {columns.map((column) => (
          <Th key={column}>{column}</Th>
        ))}
        <Th>
          <span className="sr-only">Actions</span>
        </Th>
      </tr>
    </thead>
  );
}
