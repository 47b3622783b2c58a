'use client';

import { ChevronDown, Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';
import { useFieldWiring } from './field';

const CONTROL =
  'w-full min-w-0 rounded-md border border-line-strong/80 bg-surface px-2.5 text-sm text-fg -outline-offset-1 placeholder:text-muted ' +
  'disabled:cursor-not-allowed disabled:bg-subtle disabled:text-muted aria-invalid:border-bad';

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input {...useFieldWiring()} {...rest} className={cn(CONTROL, 'h-8', className)} />;
}

export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea {...useFieldWiring()} {...rest} className={cn(CONTROL, 'py-1.5', className)} />;
}

export function SearchInput({ className, ...rest }: ComponentProps<'input'> & { 'aria-label': string }): ReactNode {
  return (
    <div className={cn('relative', className)}>
      <Search aria-hidden className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted" />
      <Input type="search" placeholder={rest['aria-label']} autoComplete="off" {...rest} className="pl-8" />
    </div>
  );
}

/** The browser's own select, which suits phones and screen readers best. Its children are `<option>`s. */
export function Select({ className, ...rest }: ComponentProps<'select'>): ReactNode {
  return (
    <div className={cn('relative min-w-0', className)}>
      <select {...useFieldWiring()} {...rest} className={cn(CONTROL, 'h-8 appearance-none truncate pr-7')} />
      <ChevronDown aria-hidden className="pointer-events-none absolute top-2.25 right-2 size-3.5 text-muted" />
    </div>
  );
}
