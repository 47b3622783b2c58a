'use client';

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { SignInLink } from '@/components/accounts/sign-in-link';
import { useSession } from '@/components/api/session';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/states';

interface ClosedCardProps {
  /** Completes "You cannot". */
  action: string;
  reason?: string | null;
  /** No role opens it to a guest, who is led to sign in. */
  needsAccount?: boolean;
}

/** In place of a page that the caller may not use. */
export function ClosedCard({ action, reason, needsAccount }: ClosedCardProps): ReactNode {
  const isGuest = useSession().kind === 'guest';
  const mustSignIn = isGuest && needsAccount;
  return (
    <Card>
      <EmptyState
        icon={Lock}
        title={mustSignIn ? `Sign in to ${action}` : `You cannot ${action}`}
        action={mustSignIn && <SignInLink />}
      >
        {mustSignIn ? 'A guest can use only the demo, in whichever role.' : reason}
        {isGuest && !mustSignIn && ' Choose another under Guest, at the foot of the menu.'}
      </EmptyState>
    </Card>
  );
}
