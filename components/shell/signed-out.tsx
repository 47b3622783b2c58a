import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Doorway } from './doorway';

export function SignedOut({ hasDemo }: { hasDemo: boolean }): ReactNode {
  return (
    <Doorway title="Sign in to continue">
      <p className="text-muted">
        Open the <span className="font-medium text-fg">sign-in link</span> that Viewkeeper printed at start-up, in the
        terminal or log of the server. It signs you in as the admin.
      </p>
      <p className="text-muted">The link works once. If it is used or lost, restart Viewkeeper for a new one.</p>
      <div className="flex gap-2 *:flex-1">
        <Button variant="primary" onClick={() => window.location.reload()}>
          I have opened it
        </Button>
        {hasDemo && <Button onClick={() => window.location.assign('/')}>Back to the demo</Button>}
      </div>
    </Doorway>
  );
}
