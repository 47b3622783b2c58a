import { CircleAlert, CircleCheck, Info, RotateCw, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';
import { cn } from './cn';
import { TONE_SOFT, TONE_TEXT } from './tone';

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  className?: string;
  /** What to do next. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, className, children }: EmptyStateProps): ReactNode {
  return (
    <div className={cn('flex flex-col items-center justify-center px-6 py-10 text-center', className)}>
      {Icon && (
        <span className="mb-3 grid size-9 place-items-center rounded-lg border bg-canvas text-muted">
          <Icon aria-hidden className="size-4" />
        </span>
      )}
      <p className="font-medium wrap-anywhere">{title}</p>
      {children && <div className="mt-1 max-w-md text-pretty wrap-anywhere text-muted">{children}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

interface ErrorStateProps {
  error: Error;
  title?: string;
  onRetry?: () => unknown;
  className?: string;
}

export function ErrorState({
  error,
  title = 'This could not be loaded',
  onRetry,
  className,
}: ErrorStateProps): ReactNode {
  const retry = onRetry && (
    <Button icon={RotateCw} onClick={() => void onRetry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <EmptyState icon={CircleAlert} title={title} action={retry} className={className}>
        {error.message}
      </EmptyState>
    </div>
  );
}

const NOTICE_ICONS = { neutral: Info, info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = 'info', title, action, className, children }: NoticeProps): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'status'}
      className={cn('flex flex-wrap items-start gap-2.5 rounded-lg px-3.5 py-2.5', TONE_SOFT[tone], className)}
    >
      <Icon aria-hidden className={cn('mt-0.5 size-4 shrink-0', TONE_TEXT[tone])} />
      <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
        {title && <div className="font-medium">{title}</div>}
        {children}
      </div>
      {action}
    </div>
  );
}
