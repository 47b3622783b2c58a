import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';
import { TONE_SOFT, TONE_TEXT, type Tone } from './tone';

interface BadgeProps extends ComponentProps<'span'> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Badge({ tone = 'neutral', icon: Icon, className, children, ...rest }: BadgeProps): ReactNode {
  return (
    <span
      {...rest}
      className={cn(
        'inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 align-middle text-xs font-medium whitespace-nowrap',
        TONE_SOFT[tone],
        TONE_TEXT[tone],
        className,
      )}
    >
      {Icon && <Icon aria-hidden className="size-3 shrink-0" strokeWidth={2.25} />}
      {children}
    </span>
  );
}
