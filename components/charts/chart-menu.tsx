'use client';

import { useMutation } from '@tanstack/react-query';
import { Compass, Download, Ellipsis, Scale } from 'lucide-react';
import Link from 'next/link';
import { useRef, useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { Button } from '@/components/ui/button';
import { CHOICE_ROW } from '@/components/ui/choice-list';
import { Popover } from '@/components/ui/popover';
import type { Chart } from '@/lib/charts/schema';
import type { Answer } from '@/lib/rollups/schema';
import { CompareDialog } from './compare-dialog';
import { exportCsv } from './export-csv';
import { exploreHref } from './hrefs';

const ICON = 'size-3.5 text-muted';

interface ChartMenuProps {
  chart: Chart;
  /** Without one, the chart can only be opened in Explore. */
  answer: Answer | undefined;
  inExplore?: boolean;
}

export function ChartMenu({ chart, answer, inExplore }: ChartMenuProps): ReactNode {
  const [open, setOpen] = useState<'menu' | 'comparison' | null>(null);
  const trigger = useRef<HTMLButtonElement>(null);
  const download = useMutation({
    mutationFn: (shown: Answer) => exportCsv(chart, shown),
    onError: ({ message }) => toast.error('The export failed', { description: message }),
  });
  if (inExplore && !answer) return null;

  return (
    <>
      <Popover
        trigger={
          <Button
            ref={trigger}
            variant="ghost"
            size="sm"
            icon={Ellipsis}
            aria-label="Chart actions"
            busy={download.isPending}
            className="-mr-2 h-6"
          />
        }
        label="Chart actions"
        align="end"
        open={open === 'menu'}
        onOpenChange={(isOpen) => setOpen((was) => (isOpen ? 'menu' : was === 'menu' ? null : was))}
        className="w-52 p-1"
      >
        {answer && (
          <>
            <button
              type="button"
              className={CHOICE_ROW}
              onClick={() => {
                // The dialog gives the focus back to where it was, and this row is about to go.
                trigger.current?.focus();
                setOpen('comparison');
              }}
            >
              <Scale aria-hidden className={ICON} />
              Compare with source
            </button>
            <button
              type="button"
              className={CHOICE_ROW}
              onClick={() => {
                setOpen(null);
                download.mutate(answer);
              }}
            >
              <Download aria-hidden className={ICON} />
              Export CSV
            </button>
          </>
        )}
        {!inExplore && (
          <Link href={exploreHref({ query: chart.query, type: chart.type })} className={CHOICE_ROW}>
            <Compass aria-hidden className={ICON} />
            Open in Explore
          </Link>
        )}
      </Popover>
      {open === 'comparison' && <CompareDialog chart={chart} onClose={() => setOpen(null)} />}
    </>
  );
}
