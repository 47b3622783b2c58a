import type { ReactNode } from 'react';
import { Doorway } from '@/components/shell/doorway';
import { ButtonLink } from '@/components/ui/button';

export const metadata = { title: 'Page not found' };

export default function NotFound(): ReactNode {
  return (
    <Doorway title="Page not found">
      <p className="text-muted">There is nothing at this address. The link may be mistyped or out of date.</p>
      <ButtonLink href="/" variant="primary">
        Go to the overview
      </ButtonLink>
    </Doorway>
  );
}
