'use client';

import { Tooltip as Radix } from 'radix-ui';
import { useState, type ReactElement, type ReactNode } from 'react';

interface TooltipProps {
  /** With no content, the child is drawn as it is. */
  content: ReactNode;
  side?: 'top' | 'right' | 'bottom' | 'left';
  children: ReactElement;
}

export function Tooltip({ content, side, children }: TooltipProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Radix.Root open={open} onOpenChange={setOpen}>
      <Radix.Trigger
        asChild
        onClick={(event) => {
          // A finger cannot hover, so a tap is the only way to ask why a control is disabled.
          if (!content || event.currentTarget.getAttribute('aria-disabled') !== 'true') return;
          event.preventDefault();
          setOpen(true);
        }}
        onFocus={(event) => {
          // Focus that a closing dialog hands back after a tap would leave the tooltip stuck open.
          if (!event.target.matches(':focus-visible')) event.preventDefault();
        }}
      >
        {children}
      </Radix.Trigger>
      {content ? (
        <Radix.Portal>
          <Radix.Content
            side={side}
            sideOffset={6}
            collisionPadding={8}
            className="floating z-60 max-w-80 px-2.5 py-1.5 text-xs wrap-anywhere"
          >
            {content}
          </Radix.Content>
        </Radix.Portal>
      ) : null}
    </Radix.Root>
  );
}
