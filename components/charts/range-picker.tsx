'use client';

import { useIsFetching, useQueryClient } from '@tanstack/react-query';
import { CalendarRange, Check, RotateCw } from 'lucide-react';
import { createParser, useQueryState } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { Button } from '@/components/ui/button';
import { CHOICE_ROW } from '@/components/ui/choice-list';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { Popover } from '@/components/ui/popover';
import type { TimeRange } from '@/lib/datasets/query-schema';
import { daysOfRange, decodeRange, describeRange, encodeRange, rangeOfDays } from './prepare/time-range';

const PRESETS: TimeRange[] = [...['1h', '24h', '7d', '30d', '90d', '365d'].map((last) => ({ last })), {}];

const rangeParser = createParser({ parse: decodeRange, serialize: encodeRange, eq: isSameRange });

function isSameRange(a: TimeRange | null, b: TimeRange | null): boolean {
  return (a && encodeRange(a)) === (b && encodeRange(b));
}

/** Null while the address names none. */
export function useRangeInUrl(): [TimeRange | null, (range: TimeRange | null) => void] {
  const [range, setRange] = useQueryState('range', rangeParser);
  return [range, (next) => void setRange(next)];
}

interface RangePickerProps {
  value: TimeRange | null;
  onChange: (range: TimeRange | null) => void;
  /** What null means. Without it, null is not offered. */
  defaultLabel?: string;
  disabledReason?: string | null;
}

export function RangePicker({ value, onChange, defaultLabel, disabledReason }: RangePickerProps): ReactNode {
  const [open, setOpen] = useState(false);
  const labelOf = (range: TimeRange | null): string | undefined => (range ? describeRange(range) : defaultLabel);

  function choose(range: TimeRange | null): void {
    onChange(range);
    setOpen(false);
  }

  const trigger = (
    <Button icon={CalendarRange} disabledReason={disabledReason} className="justify-start">
      <span className="sr-only">Time range: </span>
      <span className="truncate">{labelOf(value)}</span>
    </Button>
  );
  return (
    <Popover trigger={trigger} label="Time range" align="end" open={open} onOpenChange={setOpen} className="p-1">
      {(defaultLabel ? [null, ...PRESETS] : PRESETS).map((range, index) => (
        <button
          key={index}
          type="button"
          aria-pressed={isSameRange(range, value)}
          onClick={() => choose(range)}
          className={CHOICE_ROW}
        >
          <span className="flex-1">{labelOf(range)}</span>
          {isSameRange(range, value) && <Check aria-hidden className="size-3.5" />}
        </button>
      ))}
      <Days start={value ?? {}} onChoose={choose} />
    </Popover>
  );
}

function Days({ start, onChoose }: { start: TimeRange; onChoose: (range: TimeRange) => void }): ReactNode {
  const [{ first, last }, setDays] = useState(() => daysOfRange(start));
  const range = rangeOfDays(first, last);
  return (
    <div className="mt-1 grid grid-cols-2 gap-2 border-t p-2">
      <Field label="First day">
        <Input type="date" value={first} onChange={(event) => setDays({ first: event.target.value, last })} />
      </Field>
      <Field label="Last day">
        <Input type="date" value={last} onChange={(event) => setDays({ first, last: event.target.value })} />
      </Field>
      <Button
        className="col-span-2"
        disabledReason={range ? null : 'Give a first day, a last day, or both in order.'}
        onClick={() => range && onChoose(range)}
      >
        Apply
      </Button>
    </div>
  );
}

/** Asks every chart on the page again. */
export function RefreshButton(): ReactNode {
  const queryClient = useQueryClient();
  const answers = { queryKey: api.charts.query.key() };
  const isBusy = useIsFetching(answers) > 0;
  return (
    <Button
      icon={RotateCw}
      aria-label="Refresh"
      busy={isBusy}
      onClick={() => void queryClient.invalidateQueries(answers)}
    />
  );
}
