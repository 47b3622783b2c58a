import type { ReactNode } from 'react';

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <svg aria-hidden viewBox="0 0 24 24" className="size-5.5">
        <rect width="24" height="24" rx="6" fill="var(--fg)" />
        <path d="M6 7.5h12M8.25 12h7.5" stroke="var(--surface)" strokeWidth="2.25" strokeLinecap="round" />
        <circle cx="12" cy="16.75" r="1.75" fill="var(--good-fill)" />
      </svg>
      Viewkeeper
    </span>
  );
}
