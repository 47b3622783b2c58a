'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { cn } from '@/components/ui/cn';
import { viewHref, type ViewTab } from './view-href';

interface ViewLinkProps {
  id: string;
  tab?: ViewTab;
  /** Where there is no room, the database is cut short before the name, which is what tells views apart. */
  oneLine?: boolean;
  className?: string;
}

export function ViewLink({ id, tab, oneLine, className }: ViewLinkProps): ReactNode {
  const nameAt = id.indexOf('.') + 1;
  return (
    <Link
      href={viewHref(useConnection().id, id, tab)}
      prefetch={false}
      title={id}
      aria-label={oneLine ? id : undefined}
      className={cn('rounded-xs font-medium underline-offset-3 hover:underline', oneLine && 'flex', className)}
    >
      {oneLine ? (
        <>
          <span className="truncate">{id.slice(0, nameAt)}</span>
          <span className="max-w-[calc(100%-2.5rem)] shrink-0 truncate">{id.slice(nameAt)}</span>
        </>
      ) : (
        id
      )}
    </Link>
  );
}
