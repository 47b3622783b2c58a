'use client';

import { CornerDownRight } from 'lucide-react';
import Link from 'next/link';
import { useQueryState } from 'nuqs';
import { useCallback, type ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { lineageHref } from '@/components/lineage/lineage-href';
import { SETTINGS_HREF } from '@/components/shell/sections';
import { Badge } from '@/components/ui/badge';
import { cn } from '@/components/ui/cn';
import type { Tone } from '@/components/ui/tone';
import { viewHref } from '@/components/views/view-href';
import { KINDS, type Alert } from '@/lib/alerts/schema';
import { toneOf } from './use-alerts';

function subjectHref(connection: string, { kind, view, subject }: Alert): string {
  if (view !== null) return viewHref(connection, view, kind === 'slow' ? 'runs' : undefined);
  if (kind === 'silent') return lineageHref(subject);
  return kind === 'unreachable' || kind === 'nodeDown' ? SETTINGS_HREF : '/reports';
}

export function AlertTitle({ alert }: { alert: Alert }): ReactNode {
  const href = subjectHref(useConnection().id, alert);
  if (alert.ending === 'gone') return <span className="font-medium wrap-anywhere">{alert.title}</span>;
  return (
    <Link
      href={href}
      prefetch={false}
      className="rounded-xs font-medium wrap-anywhere underline-offset-3 hover:underline"
    >
      {alert.title}
    </Link>
  );
}

interface AlertItemProps {
  alert: Alert;
  /** In place of its severity's. */
  tone?: Tone;
  /** Drawn after the title. */
  badge?: ReactNode;
  /** When, and who. */
  meta: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

/** The one that the address names, as a notification's link does, is marked and brought into view. */
export function AlertItem({ alert, tone, badge, meta, action, children }: AlertItemProps): ReactNode {
  const isNamed = useQueryState('alert')[0] === alert.id;
  const reveal = useCallback((item: HTMLLIElement | null) => item?.scrollIntoView({ block: 'nearest' }), []);
  return (
    <li
      ref={isNamed ? reveal : undefined}
      aria-current={isNamed || undefined}
      className={cn(
        'flex gap-x-3 gap-y-1.5 px-4 py-3 max-sm:flex-col',
        isNamed && 'shadow-[inset_3px_0_var(--accent)]',
      )}
    >
      <div className="w-24 shrink-0">
        <Badge tone={tone ?? toneOf([alert])}>{KINDS[alert.kind].label}</Badge>
      </div>
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex flex-wrap items-center gap-x-2">
          <AlertTitle alert={alert} />
          {badge}
          <span className="text-xs text-muted sm:ml-auto">{meta}</span>
        </div>
        <p className="max-w-4xl wrap-anywhere">{alert.reason}</p>
        {alert.nextStep && alert.resolvedAt === null && !alert.recovering && (
          <p className="flex gap-1.5 text-xs wrap-anywhere text-muted">
            <CornerDownRight aria-hidden className="mt-px size-3 shrink-0" />
            <span className="sr-only">Next step: </span>
            {alert.nextStep}
          </p>
        )}
        {children}
      </div>
      {action && <div className="sm:-mt-1">{action}</div>}
    </li>
  );
}
