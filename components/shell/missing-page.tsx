import type { UseQueryResult } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorCodeOf } from '@/components/api/client';
import { ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState } from '@/components/ui/states';

/** What has been loaded once stays, since it may be in the middle of an edit. */
export function isMissing({ data, error }: UseQueryResult): boolean {
  return data === undefined && errorCodeOf(error) === 'NOT_FOUND';
}

interface MissingPageProps {
  noun: string;
  /** As the address has it. */
  name: string;
  /** The page that lists those that there are. */
  parent: { label: string; href: string };
  children?: ReactNode;
}

/** For a link to something that is not there. */
export function MissingPage({ noun, name, parent, children }: MissingPageProps): ReactNode {
  return (
    <>
      <PageHeader title={name} parent={parent} />
      <EmptyState
        icon={SearchX}
        title={`There is no such ${noun}`}
        className="py-24"
        action={<ButtonLink href={parent.href}>See all {parent.label.toLowerCase()}</ButtonLink>}
      >
        {children ?? 'It may have been deleted, or be closed to your role.'}
      </EmptyState>
    </>
  );
}
