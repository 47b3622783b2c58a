'use client';

import { ChevronsUpDown, Plus } from 'lucide-react';
import Link from 'next/link';
import { usePathname, useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { useConnections } from '@/components/api/connection';
import { CHOICE_ROW, ChoiceList } from '@/components/ui/choice-list';
import { Popover } from '@/components/ui/popover';
import { confirmLeaving } from '@/components/ui/use-leave-warning';
import type { Connection } from '@/lib/connections/schema';
import { ADD_CONNECTION_HREF, sectionHrefOf } from './sections';

function describe(connection: Connection): string {
  const place = connection.origin === 'demo' ? 'Embedded ClickHouse' : new URL(connection.url).host;
  return connection.allowWrites ? place : `${place} · read-only`;
}

export function ConnectionSwitcher({ onNavigate }: { onNavigate?: () => void }): ReactNode {
  const { connection, connections } = useConnections();
  const [open, setOpen] = useState(false);
  const router = useRouter();
  const section = sectionHrefOf(usePathname());

  function close(): void {
    setOpen(false);
    onNavigate?.();
  }

  const trigger = (
    <button
      type="button"
      className="flex w-full items-center gap-2 rounded-md border bg-surface px-2.5 py-1.5 text-left hover:border-line-strong"
    >
      <span className="min-w-0 flex-1">
        <span className="sr-only">Connection: </span>
        <span className="block truncate font-medium">{connection?.id ?? 'None yet'}</span>{' '}
        {connection && <span className="block truncate text-xs text-muted">{describe(connection)}</span>}
      </span>
      <ChevronsUpDown aria-hidden className="size-3.5 text-muted" />
    </button>
  );

  return (
    <Popover trigger={trigger} label="Connections" open={open} onOpenChange={setOpen} className="w-64 p-1">
      <ChoiceList
        value={connection?.id}
        choices={connections.map((each) => ({ value: each.id, label: each.id, hint: describe(each) }))}
        onChoose={(id) => {
          // The view or dashboard that is open belongs to the connection being left.
          if (confirmLeaving()) router.push(`${section}?connection=${id}`);
          close();
        }}
      />
      <div className="not-first:mt-1 not-first:border-t not-first:pt-1">
        <Link href={ADD_CONNECTION_HREF} onClick={close} className={CHOICE_ROW}>
          <Plus aria-hidden className="size-3.5 text-muted" />
          Add a connection
        </Link>
      </div>
    </Popover>
  );
}
