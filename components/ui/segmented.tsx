'use client';

import { RadioGroup } from 'radix-ui';
import type { ReactNode } from 'react';

interface SegmentedProps<T extends string> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  options: readonly { value: T; label: ReactNode }[];
}

/** One choice among a few, all in sight. */
export function Segmented<T extends string>({ label, value, onChange, options }: SegmentedProps<T>): ReactNode {
  return (
    <RadioGroup.Root
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as T)}
      className="inline-flex h-8 max-w-full shrink-0 overflow-x-auto rounded-md bg-subtle p-0.5"
    >
      {options.map((option) => (
        <RadioGroup.Item
          key={option.value}
          value={option.value}
          className="flex items-center gap-1.5 rounded-[5px] border border-transparent px-2.5 text-xs font-medium whitespace-nowrap text-muted -outline-offset-1 hover:text-fg data-[state=checked]:border-line data-[state=checked]:bg-surface data-[state=checked]:text-fg"
        >
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
