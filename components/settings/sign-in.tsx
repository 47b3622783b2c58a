import type { ReactNode } from 'react';
import { Doorway } from '@/components/shell/doorway';
import { ButtonLink } from '@/components/ui/button';
import { Notice } from '@/components/ui/states';

export function SignIn({ isLinkUsed }: { isLinkUsed: boolean }): ReactNode {
  return (
    <Doorway title="Sign in">
      {isLinkUsed && (
        <Notice tone="warn" title="That link no longer works">
          It was used, has expired, or was replaced by a newer one.
        </Notice>
      )}
      <p className="text-muted">
        Each time it starts, Viewkeeper prints a <span className="font-medium text-fg">sign-in link</span> in the
        terminal or log of the server. The link signs you in as the admin, once.{' '}
        {isLinkUsed ? 'Restart Viewkeeper for a new one.' : 'Open it in this browser.'}
      </p>
      <p className="text-muted">If you have opened it in this browser before, you may still be signed in.</p>
      <ButtonLink href="/" variant="primary">
        Open the console
      </ButtonLink>
    </Doorway>
  );
}
