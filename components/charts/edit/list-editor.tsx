import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Fieldset } from '@/components/ui/fieldset';

interface ListEditorProps<T> {
  label: string;
  /** What one item is called, with a capital. */
  noun: string;
  hint?: string;
  value: T[];
  onChange: (items: T[]) => void;
  /** The item to add, or why there is none. */
  next: T | string;
  /** Two controls side by side, and what goes below them. */
  children: (item: T, change: (item: T) => void) => { controls: ReactNode; below?: ReactNode };
}

export function ListEditor<T extends object>(props: ListEditorProps<T>): ReactNode {
  const { label, noun, hint, value, onChange, next, children } = props;
  return (
    <Fieldset label={label} hint={value.length > 0 && hint}>
      {value.map((item, index) => {
        const { controls, below } = children(item, (changed) => onChange(value.with(index, changed)));
        return (
          <div
            key={index}
            role="group"
            aria-label={`${noun} ${index + 1}`}
            className="grid grid-cols-[1fr_1fr_auto] items-center gap-1.5 rounded-md border bg-canvas p-1.5"
          >
            {controls}
            <Button
              variant="ghost"
              size="sm"
              icon={X}
              aria-label={`Remove ${noun.toLowerCase()}`}
              onClick={() => onChange(value.toSpliced(index, 1))}
            />
            <div className="col-span-3 empty:hidden">{below}</div>
          </div>
        );
      })}
      <Button
        size="sm"
        icon={Plus}
        className="self-start"
        disabledReason={typeof next === 'string' ? next : null}
        onClick={() => typeof next !== 'string' && onChange([...value, next])}
      >
        Add {noun.toLowerCase()}
      </Button>
    </Fieldset>
  );
}
