import { ArrowRight } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ADD_CONNECTION_HREF } from './sections';

export function DemoBanner(): ReactNode {
  return (
    <section
      aria-label="About the demo"
      className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1 border-b bg-accent-soft/60 px-4 py-1.5 text-xs lg:px-6"
    >
      <p className="text-muted">
        <span className="font-medium text-fg">Demo.</span> Real US flights of 2001 (US Bureau of Transportation
        Statistics), moved onto the current calendar. The shop is generated.
      </p>
      <Link href={ADD_CONNECTION_HREF} className="flex items-center gap-1 font-medium text-accent hover:underline">
        Connect your own ClickHouse
        <ArrowRight aria-hidden className="size-3" />
      </Link>
    </section>
  );
}
