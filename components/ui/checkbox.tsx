'use client';

import { Check, Minus } from 'lucide-react';
import { Checkbox as RadixCheckbox, Switch as RadixSwitch } from 'radix-ui';
import { useId, type ReactNode } from 'react';
import { cn } from './cn';

interface ToggleProps<Checked> {
  checked: Checked;
  onCheckedChange: (checked: boolean) => void;
  /** Without it, give `aria-label`. */
  label?: ReactNode;
  hint?: ReactNode;
  'aria-label'?: string;
  disabled?: boolean;
  className?: string;
}

interface LabelledProps extends Pick<ToggleProps<boolean>, 'label' | 'hint' | 'className'> {
  id: string;
  children: ReactNode;
}

function Labelled({ id, label, hint, className, children }: LabelledProps): ReactNode {
  return (
    <div className={cn('flex items-start gap-2', className)}>
      <span className="flex h-5 items-center">{children}</span>
      {label && (
        <div className="min-w-0 flex-1">
          <label htmlFor={id} className="block cursor-pointer">
            {label}
          </label>
          {hint && <div className="text-xs text-muted">{hint}</div>}
        </div>
      )}
    </div>
  );
}

export function Checkbox(props: ToggleProps<boolean | 'indeterminate'>): ReactNode {
  const { label, hint, className, onCheckedChange, ...rest } = props;
  const id = useId();
  const Mark = rest.checked === 'indeterminate' ? Minus : Check;
  return (
    <Labelled id={id} label={label} hint={hint} className={className}>
      <RadixCheckbox.Root
        id={id}
        {...rest}
        onCheckedChange={(checked) => onCheckedChange(checked === true)}
        className="grid size-4 place-items-center rounded border border-neutral-fill bg-surface text-surface not-data-[state=unchecked]:border-accent not-data-[state=unchecked]:bg-accent disabled:cursor-not-allowed disabled:opacity-40"
      >
        <RadixCheckbox.Indicator>
          <Mark aria-hidden className="size-3" strokeWidth={3} />
        </RadixCheckbox.Indicator>
      </RadixCheckbox.Root>
    </Labelled>
  );
}

export function Switch({ label, hint, className, ...rest }: ToggleProps<boolean>): ReactNode {
  const id = useId();
  return (
    <Labelled id={id} label={label} hint={hint} className={className}>
      <RadixSwitch.Root
        id={id}
        {...rest}
        className="h-4 w-7 rounded-full bg-neutral-fill p-0.5 transition-colors disabled:cursor-not-allowed disabled:opacity-40 data-[state=checked]:bg-accent"
      >
        <RadixSwitch.Thumb className="block size-3 rounded-full bg-surface transition-transform data-[state=checked]:translate-x-3" />
      </RadixSwitch.Root>
    </Labelled>
  );
}
