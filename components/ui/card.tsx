import { useId, type ReactNode } from 'react';
import { cn } from './cn';

interface CardProps {
  /** Also names the card as a region. */
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** No padding around the content, for a table or a list that runs from edge to edge. */
  flush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, description, actions, flush, className, children }: CardProps): ReactNode {
  const titleId = useId();
  return (
    <section
      aria-labelledby={title ? titleId : undefined}
      className={cn('flex min-w-0 flex-col overflow-hidden rounded-lg border bg-surface', className)}
    >
      {title && (
        <div className={cn('flex flex-wrap items-start gap-x-4 gap-y-2 px-4 pt-3', flush && 'border-b pb-3')}>
          <div className={cn('min-w-0 flex-1 basis-40', description && 'max-sm:basis-52')}>
            <h2 id={titleId} className="font-semibold">
              {title}
            </h2>
            {description && <div className="mt-0.5 text-xs text-muted">{description}</div>}
          </div>
          {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
        </div>
      )}
      <div className={cn('min-h-0 flex-1', !flush && 'p-4', !flush && title && 'pt-3')}>{children}</div>
    </section>
  );
}
