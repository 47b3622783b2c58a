'use client';

import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { useEffect, useState, type ReactNode } from 'react';
import { useConnections } from '@/components/api/connection';
import { OVERLAY } from '@/components/ui/dialog';
import { matchesSearch } from '@/components/ui/search';
import { confirmLeaving } from '@/components/ui/use-leave-warning';
import { HealthBadge } from '@/components/views/health';
import { viewHref } from '@/components/views/view-href';
import { useAllViews } from '@/components/views/queries';
import { SECTION_GROUPS } from './sections';

const MAX_VIEWS = 50;
const GROUP =
  '*:[[cmdk-group-heading]]:px-2.5 *:[[cmdk-group-heading]]:py-1.5 *:[[cmdk-group-heading]]:text-xs *:[[cmdk-group-heading]]:text-muted';
const ITEM = 'flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 data-[selected=true]:bg-subtle';

interface CommandPaletteProps {
  open: boolean;
  onOpenChange: (open: boolean) => void;
}

export function CommandPalette({ open, onOpenChange }: CommandPaletteProps): ReactNode {
  const router = useRouter();

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'k' || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      onOpenChange(!open);
    }
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, [open, onOpenChange]);

  return (
    <Dialog.Root open={open} onOpenChange={onOpenChange}>
      <Dialog.Portal>
        <Dialog.Overlay className={OVERLAY} />
        <Dialog.Content
          aria-describedby={undefined}
          className="floating fixed top-[12dvh] left-1/2 z-50 w-[calc(100vw-1.5rem)] max-w-xl -translate-x-1/2"
        >
          <Dialog.Title className="sr-only">Command palette</Dialog.Title>
          <Finder
            onGo={(href) => {
              onOpenChange(false);
              if (confirmLeaving()) router.push(href);
            }}
          />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Finder({ onGo }: { onGo: (href: string) => void }): ReactNode {
  const { connection } = useConnections();
  const [search, setSearch] = useState('');
  const listed = useAllViews(connection?.id ?? null);

  const sections = SECTION_GROUPS.flatMap((group) => group.sections).filter(({ label }) =>
    matchesSearch(search, [label]),
  );
  const views = (listed.data?.views ?? []).filter(({ id }) => matchesSearch(search, [id]));

  return (
    <Command label="Search pages and views" shouldFilter={false} vimBindings={false} loop>
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search aria-hidden className="size-4 text-muted" />
        <Command.Input
          value={search}
          onValueChange={setSearch}
          placeholder="Go to a page or a view"
          className="h-12 flex-1 text-base outline-none placeholder:text-muted"
        />
      </div>
      <Command.List className="max-h-[min(26rem,60dvh)] scroll-py-1.5 overflow-y-auto p-1.5">
        <Command.Empty className="py-8 text-center text-muted">
          {listed.isLoading ? 'Loading views…' : 'No page or view has that name.'}
        </Command.Empty>
        {sections.length > 0 && (
          <Command.Group heading="Pages" className={GROUP}>
            {sections.map(({ label, href, icon: Icon }) => (
              <Command.Item key={href} value={href} onSelect={() => onGo(href)} className={ITEM}>
                <Icon aria-hidden className="size-4 text-muted" strokeWidth={1.75} />
                {label}
              </Command.Item>
            ))}
          </Command.Group>
        )}
        {views.length > 0 && (
          <Command.Group
            heading={views.length > MAX_VIEWS ? `Views (the first ${MAX_VIEWS}; type to narrow them)` : 'Views'}
            className={GROUP}
          >
            {views.slice(0, MAX_VIEWS).map((view) => (
              <Command.Item
                key={view.id}
                value={view.id}
                onSelect={() => onGo(viewHref(view.connection, view.id))}
                className={ITEM}
              >
                <span className="flex-1 truncate">{view.id}</span>
                <HealthBadge health={view.health} />
              </Command.Item>
            ))}
          </Command.Group>
        )}
      </Command.List>
    </Command>
  );
}
