'use client';

import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useRef, type ReactNode } from 'react';
import { cn } from './cn';

interface DialogProps {
  open: boolean;
  onOpenChange: (open: boolean) => void;
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

export const OVERLAY = 'fixed inset-0 z-50 bg-black/35 dark:bg-black/60';

export function Dialog({ open, onOpenChange, title, description, footer, wide, children }: DialogProps): ReactNode {
  // Radix gives the focus back only to a trigger of its own, and these dialogs are opened from anywhere.
  const opener = useRef<Element | null>(null);
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      <Radix.Portal>
        <Radix.Overlay className={OVERLAY} />
        <Radix.Content
          {...(description ? {} : { 'aria-describedby': undefined })}
          onOpenAutoFocus={(event) => {
            opener.current = document.activeElement;
            // Without a field, the focus would land on some button, and open its tooltip.
            const content = event.currentTarget;
            if (!(content instanceof HTMLElement) || content.querySelector('input, textarea, select')) return;
            event.preventDefault();
            content.focus();
          }}
          onCloseAutoFocus={() => {
            if (opener.current instanceof HTMLElement) opener.current.focus();
          }}
          className={cn(
            'floating fixed top-[8dvh] left-1/2 z-50 flex max-h-[84dvh] w-[calc(100vw-1.5rem)] -translate-x-1/2 flex-col outline-none',
            wide ? 'max-w-3xl' : 'max-w-lg',
          )}
        >
          <div className="px-5 pt-4 pr-12 pb-3">
            <Radix.Title className="text-base font-semibold wrap-anywhere">{title}</Radix.Title>
            {description && <Radix.Description className="mt-1 text-muted">{description}</Radix.Description>}
          </div>
          {children && (
            <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5 *:shrink-0">{children}</div>
          )}
          {footer && <div className="flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
          <Radix.Close
            aria-label="Close dialog"
            className="absolute top-3.5 right-3.5 grid size-7 place-items-center rounded-md text-muted hover:bg-subtle hover:text-fg"
          >
            <X aria-hidden className="size-4" />
          </Radix.Close>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
