'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { cn } from '@/components/ui/cn';
import { viewHref, type ViewTab } from './view-href';

export function ViewLink({ id, tab, className }: { id: string; tab?: ViewTab; className?: string }): ReactNode {
  return (
    <Link
      href={viewHref(useConnection().id, id, tab)}
      prefetch={false}
      title={id}
      className={cn('rounded-xs font-medium underline-offset-3 hover:underline', className)}
    >
      {id}
    </Link>
  );
}
