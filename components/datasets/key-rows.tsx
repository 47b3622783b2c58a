'use client';

import { Plus, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Fieldset } from '@/components/ui/fieldset';
import { SqlEditor, type Completion } from '@/components/ui/sql-editor';
import type { NodeProposal } from '@/lib/datasets/schema';
import type { Join } from './draft-graph';

const MAX_KEYS = 16;

interface KeyRowsProps {
  value: Join['on'];
  onChange: (on: Join['on']) => void;
  proposed: NodeProposal['keys'];
  earlierColumns: readonly Completion[];
  ownColumns: readonly Completion[];
}

export function KeyRows({ value, onChange, proposed, earlierColumns, ownColumns }: KeyRowsProps): ReactNode {
  const adder = useRef<HTMLButtonElement>(null);
  const isSame = (a: readonly string[], b: readonly string[]): boolean => a[0] === b[0] && a[1] === b[1];
  const isGuess = proposed.some(({ on, basis }) => basis === 'type' && value.some((pair) => isSame(pair, on)));
  // A column has one partner, so a proposal for one that is paired already takes that pair's place.
  const take = (on: [string, string]): void => {
    const index = value.findIndex(([left, right]) => left === on[0] || right === on[1] || !left || !right);
    onChange(index < 0 ? [...value, on] : value.with(index, on));
  };

  return (
    <Fieldset
      label="Keys"
      hint={isGuess && 'The types fit, but the names do not tell. The data preview counts the matches.'}
    >
      {value.map(([left, right], index) => (
        <div key={index} className="grid grid-cols-[1fr_auto_1fr_auto] items-center gap-1.5">
          <SqlEditor
            label={`Left side of key ${index + 1}`}
            placeholder="Of an earlier table"
            completions={earlierColumns}
            value={left}
            onChange={(text) => onChange(value.with(index, [text, right]))}
          />
          <span className="text-muted">=</span>
          <SqlEditor
            label={`Right side of key ${index + 1}`}
            placeholder="Of this table"
            completions={ownColumns}
            value={right}
            onChange={(text) => onChange(value.with(index, [left, text]))}
          />
          <Button
            variant="ghost"
            size="sm"
            icon={X}
            aria-label={`Remove key ${index + 1}`}
            disabledReason={value.length === 1 ? 'A join needs a key.' : null}
            onClick={() => {
              onChange(value.toSpliced(index, 1));
              adder.current?.focus();
            }}
          />
        </div>
      ))}
      <div className="flex flex-wrap items-center gap-1.5">
        <Button
          ref={adder}
          size="sm"
          icon={Plus}
          disabledReason={value.length >= MAX_KEYS ? `A join has at most ${MAX_KEYS} keys.` : null}
          onClick={() => onChange([...value, ['', '']])}
        >
          Add key
        </Button>
        {proposed.length > 0 && <span className="pl-1 text-xs text-muted">Proposed</span>}
        {proposed.map(({ on }) => (
          <Button
            key={on.join()}
            variant="ghost"
            size="sm"
            aria-pressed={value.some((pair) => isSame(pair, on))}
            className="font-mono font-normal aria-pressed:bg-accent-soft aria-pressed:text-accent"
            onClick={() => take(on)}
          >
            {on.join(' = ')}
          </Button>
        ))}
      </div>
    </Fieldset>
  );
}
