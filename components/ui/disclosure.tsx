import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

export function Disclosure({
  label,
  open,
  children,
}: {
  label: string;
  open?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <details open={open} className="group/disclosure min-w-0">
      <summary className="flex w-fit list-none items-center gap-1 rounded py-1 text-xs font-medium text-muted hover:text-fg">
        <ChevronRight aria-hidden className="size-3.5 transition-transform group-open/disclosure:rotate-90" />
        {label}
      </summary>
      <div className="mt-2 flex flex-col gap-4">{children}</div>
    </details>
  );
}
