import { Check } from 'lucide-react';
import type { ReactNode } from 'react';

export const CHOICE_ROW =
  'flex w-full items-center gap-2 rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-subtle';

interface ChoiceListProps<T extends string> {
  value: T | undefined;
  onChoose: (value: T) => void;
  choices: readonly { value: T; label: string; hint: string }[];
}

/** For a popover: choices that each need a line of explanation. */
export function ChoiceList<T extends string>({ value, onChoose, choices }: ChoiceListProps<T>): ReactNode {
  return choices.map((choice) => (
    <button
      key={choice.value}
      type="button"
      aria-pressed={choice.value === value}
      onClick={() => onChoose(choice.value)}
      className={CHOICE_ROW}
    >
      <span className="min-w-0 flex-1">
        <span className="block truncate font-medium">{choice.label}</span>{' '}
        <span className="block truncate text-xs text-muted">{choice.hint}</span>
      </span>
      {choice.value === value && <Check aria-hidden className="size-3.5" />}
    </button>
  ));
}
