'use client';

import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';

interface TabsProps<T extends string> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  tabs: readonly { value: T; label: string; badge?: ReactNode }[];
  /** The content of the chosen tab. */
  children: ReactNode;
}

/** On a phone, the chosen tab may lie beyond the edge. The page itself must not move. */
export function revealTab(tab: HTMLElement | null): (() => void) | undefined {
  const list = tab?.parentElement;
  if (!tab || !list) return undefined;
  // A count that arrives later widens its tab, and turning the phone narrows the list.
  const observer = new ResizeObserver(() => {
    const beyond = tab.getBoundingClientRect().right - list.getBoundingClientRect().right;
    if (beyond > 0) list.scrollLeft += beyond + 40;
  });
  for (const each of [list, ...list.children]) observer.observe(each);
  return () => observer.disconnect();
}

export function Tabs<T extends string>({ label, value, onChange, tabs, children }: TabsProps<T>): ReactNode {
  return (
    <Radix.Root value={value} onValueChange={(next) => onChange(next as T)} className="flex min-w-0 flex-col gap-4">
      <Radix.List aria-label={label} className="flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--line)]">
        {tabs.map((tab) => (
          <Radix.Trigger
            key={tab.value}
            ref={tab.value === value ? revealTab : undefined}
            value={tab.value}
            className="flex h-9 items-center gap-1.5 border-b-2 border-transparent font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-fg data-[state=active]:border-fg data-[state=active]:text-fg"
          >
            {tab.label}
            {tab.badge}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} className="flex min-w-0 flex-col gap-4 rounded-lg outline-offset-4">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
