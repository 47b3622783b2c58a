'use client';

import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { SETTINGS_HREF } from '@/components/shell/sections';
import { PageHeader } from '@/components/ui/page-header';
import { revealTab } from '@/components/ui/tabs';

const TABS = [
  { label: 'Connections', href: SETTINGS_HREF },
  { label: 'Members', href: `${SETTINGS_HREF}/members` },
  { label: 'Access', href: `${SETTINGS_HREF}/access` },
  { label: 'Channels', href: `${SETTINGS_HREF}/channels` },
  { label: 'Audit log', href: `${SETTINGS_HREF}/audit` },
  { label: 'API tokens', href: `${SETTINGS_HREF}/tokens` },
  { label: 'Your account', href: `${SETTINGS_HREF}/account` },
];

/** The heading and tabs above every page of Settings. */
export function SettingsFrame({ children }: { children: ReactNode }): ReactNode {
  const pathname = usePathname();
  return (
    <>
      <PageHeader title="Settings" />
      <nav
        aria-label="Settings"
        className="-mt-2 flex shrink-0 gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--line)]"
      >
        {TABS.map(({ label, href }) => (
          <Link
            key={href}
            ref={href === pathname ? revealTab : undefined}
            href={href}
            aria-current={href === pathname ? 'page' : undefined}
            className="flex h-9 items-center border-b-2 border-transparent font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-fg aria-[current=page]:border-fg aria-[current=page]:text-fg"
          >
            {label}
          </Link>
        ))}
      </nav>
      {children}
    </>
  );
}
