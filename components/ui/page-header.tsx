import { ChevronRight } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';

interface PageHeaderProps {
  title: string;
  /** Drawn after the title. */
  badges?: ReactNode;
  description?: ReactNode;
  parent?: { label: string; href: string };
  actions?: ReactNode;
}

export function PageHeader({ title, badges, description, parent, actions }: PageHeaderProps): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 flex-1 basis-72">
        <div className="flex min-h-8 flex-wrap items-center gap-x-2 gap-y-1">
          {parent && (
            <span className="flex items-center gap-1.5 text-lg tracking-tight text-muted">
              <Link href={parent.href} className="rounded hover:text-fg">
                {parent.label}
              </Link>
              <ChevronRight aria-hidden className="size-4" />
            </span>
          )}
          <h1 className="min-w-0 text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {badges}
        </div>
        {description && <div className="text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
