'use client';

import type { ReactNode } from 'react';
import { PageHeader } from '@/components/ui/page-header';
import { ErrorState } from '@/components/ui/states';

export default function PageError({ error, reset }: { error: Error; reset: () => void }): ReactNode {
  return (
    <>
      <PageHeader title="Something went wrong" />
      <ErrorState title="This page could not be drawn" error={error} onRetry={reset} className="py-24" />
    </>
  );
}
