'use client';

import { LoaderCircle, type LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { cn } from './cn';
import { Tooltip } from './tooltip';

const VARIANTS = {
  primary: 'bg-fg text-surface not-aria-disabled:hover:bg-fg/85',
  secondary: 'border border-line-strong/80 bg-surface not-aria-disabled:hover:bg-subtle',
  ghost: 'text-muted not-aria-disabled:hover:bg-subtle not-aria-disabled:hover:text-fg',
  danger: 'border border-bad/30 bg-surface text-bad not-aria-disabled:hover:bg-bad-soft',
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: 'sm' | 'md';
  icon?: LucideIcon;
}

function classesOf({ variant = 'secondary', size = 'md' }: Look, iconOnly: boolean): string {
  return cn(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors',
    'aria-disabled:cursor-not-allowed aria-disabled:opacity-50',
    size === 'sm' ? 'h-7 px-2 text-xs' : 'h-8 px-3 text-sm',
    iconOnly && 'aspect-square px-0',
    VARIANTS[variant],
  );
}

interface ButtonProps extends ComponentProps<'button'>, Look {
  busy?: boolean;
  /** Disables the button and says why. It stays focusable, so the reason can be reached by keyboard. */
  disabledReason?: string | null;
}

/** One that has only an icon needs `aria-label`, which is also its tooltip. */
export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon, busy, disabled, disabledReason, className, children, onClick, ...rest } = props;
  const blocked = Boolean(disabled) || Boolean(busy) || Boolean(disabledReason);
  const Icon = busy ? LoaderCircle : icon;
  return (
    <Tooltip content={disabledReason ?? (children ? null : rest['aria-label'])}>
      <button
        type="button"
        {...rest}
        aria-disabled={blocked || undefined}
        aria-description={disabledReason ?? undefined}
        onClick={blocked ? (event: MouseEvent) => event.preventDefault() : onClick}
        className={cn(classesOf({ variant, size }, !children), className)}
      >
        {Icon && <Icon aria-hidden className={cn('size-3.5 shrink-0', busy && 'animate-spin')} />}
        {children}
      </button>
    </Tooltip>
  );
}

interface ButtonLinkProps extends Look {
  href: string;
  className?: string;
  disabledReason?: string | null;
  children: ReactNode;
}

export function ButtonLink({ href, ...props }: ButtonLinkProps): ReactNode {
  if (props.disabledReason) return <Button {...props} />;
  const { icon: Icon, className, children } = props;
  return (
    <Link href={href} className={cn(classesOf(props, false), className)}>
      {Icon && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {children}
    </Link>
  );
}
