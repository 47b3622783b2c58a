'use client';

import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { Popover } from 'radix-ui';
import { useId, useState, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { CHOICE_ROW } from '@/components/ui/choice-list';
import { cn } from '@/components/ui/cn';
import { Input } from '@/components/ui/input';
import { useDebounced } from '@/components/ui/use-debounced';
import type { Values, ValuesInput } from '@/lib/charts/schema';
import { describeOperand } from './filters';

/** Where a field's values are looked for. */
export type ValueScope = Pick<ValuesInput, 'dataset' | 'time'>;

type Value = Values['values'][number];

const SUGGESTED = 10;
const MAX_SEARCH = 200;

interface ValueInputProps extends Omit<ComponentProps<'input'>, 'value'> {
  /** Without it, nothing is suggested. */
  source: (ValueScope & { field: string }) | undefined;
  value: string;
  onPick: (value: Value) => void;
}

/** Takes any text, and suggests the values that hold it. */
export function ValueInput({ source, value, onPick, ...input }: ValueInputProps): ReactNode {
  const listId = useId();
  const [isOpen, setIsOpen] = useState(false);
  const [active, setActive] = useState<Value | null>(null);
  const [search, isTyping] = useDebounced(value.slice(0, MAX_SEARCH));
  const { data, error, isFetching } = useQuery(
    api.charts.values.queryOptions({
      input: source && isOpen ? { ...source, search, limit: SUGGESTED } : skipToken,
      placeholderData: keepPreviousData,
      ...ON_DEMAND,
    }),
  );
  if (!source) return <Input {...input} value={value} />;

  const values = (data?.values ?? []).filter((one) => String(one).toLowerCase().includes(value.toLowerCase()));
  const index = values.findIndex((one) => one === active);
  const status = error
    ? `No suggestions: ${error.message}`
    : isFetching || isTyping
      ? 'Looking for values…'
      : data?.truncated
        ? 'There are more. Type to find them.'
        : values.length === 0 && 'No value here holds this text.';

  function close(): void {
    setIsOpen(false);
    setActive(null);
  }

  function pick(picked: Value): void {
    onPick(picked);
    close();
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      event.preventDefault();
      setIsOpen(true);
      setActive(values.at(event.key === 'ArrowDown' ? (index + 1) % values.length : Math.max(index, 0) - 1) ?? null);
    } else if (event.key === 'Enter' && active !== null && index >= 0) {
      pick(active);
    } else {
      if (event.key === 'Enter') close();
      input.onKeyDown?.(event);
    }
  }

  return (
    <Popover.Root open={isOpen} onOpenChange={close}>
      <Popover.Anchor asChild>
        <Input
          {...input}
          role="combobox"
          autoComplete="off"
          aria-autocomplete="list"
          aria-expanded={isOpen}
          aria-controls={isOpen ? listId : undefined}
          aria-activedescendant={isOpen && index >= 0 ? `${listId}-${index}` : undefined}
          value={value}
          onFocus={() => setIsOpen(true)}
          onClick={() => setIsOpen(true)}
          onKeyDown={onKeyDown}
          onChange={(event) => {
            setIsOpen(true);
            setActive(null);
            input.onChange?.(event);
          }}
          onBlur={(event) => {
            close();
            input.onBlur?.(event);
          }}
        />
      </Popover.Anchor>
      <Popover.Portal>
        {/* The focus stays in the input throughout, and its leaving closes the list. */}
        <Popover.Content
          aria-label="Suggestions"
          align="start"
          sideOffset={4}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onInteractOutside={(event) => event.preventDefault()}
          onMouseDown={(event) => event.preventDefault()}
          className="floating z-50 w-(--radix-popover-trigger-width) p-1"
        >
          <div id={listId} role="listbox" aria-label="Suggested values">
            {values.map((one, at) => (
              <div
                key={String(one)}
                id={`${listId}-${at}`}
                role="option"
                aria-selected={at === index}
                onClick={() => pick(one)}
                className={cn(CHOICE_ROW, 'cursor-pointer py-1 aria-selected:bg-accent-soft')}
              >
                <span className="truncate">{describeOperand(one)}</span>
              </div>
            ))}
          </div>
          <p role="status" className="px-2 py-1 text-xs wrap-anywhere text-muted empty:hidden">
            {status}
          </p>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
