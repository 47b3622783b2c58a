'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { LogOut, UserRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { useSession } from '@/components/api/session';
import { CHOICE_ROW, ChoiceList } from '@/components/ui/choice-list';
import { Popover } from '@/components/ui/popover';
import { GUEST_ROLE_COOKIE, ROLES, type Role } from '@/lib/accounts/roles';

const ROLE_CHOICES: Record<Role, { label: string; hint: string }> = {
  viewer: { label: 'Viewer', hint: 'Reads health and dashboards' },
  analyst: { label: 'Analyst', hint: 'Also saves charts and dashboards' },
  engineer: { label: 'Engineer', hint: 'Also builds and refreshes views' },
  admin: { label: 'Admin', hint: 'Also manages connections' },
};

function rememberGuestRole(role: Role): void {
  document.cookie = `${GUEST_ROLE_COOKIE}=${role}; path=/; samesite=strict`;
}

async function signOut(): Promise<void> {
  const response = await fetch('/api/auth/sign-out', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{}',
  });
  if (!response.ok) throw new Error(`The server answered ${response.status}. Try again.`);
  // A full load leaves nothing of the member's data in the page's memory.
  window.location.assign('/');
}

export function AccountMenu(): ReactNode {
  const session = useSession();
  const queryClient = useQueryClient();
  const [open, setOpen] = useState(false);
  const leave = useMutation({
    mutationFn: signOut,
    onError: (error) => toast.error('You are still signed in', { description: error.message }),
  });

  const trigger = (
    <button
      type="button"
      className="flex min-w-0 flex-1 items-center gap-2 rounded-md px-2 py-1 text-left hover:bg-subtle"
    >
      <span className="grid size-6 shrink-0 place-items-center rounded-full bg-line text-muted">
        <UserRound aria-hidden className="size-3.5" />
      </span>
      <span className="min-w-0 text-xs">
        <span className="sr-only">Account: </span>
        <span className="block truncate font-medium">{session.name}</span>{' '}
        <span className="block truncate text-muted">{ROLE_CHOICES[session.role].label} role</span>
      </span>
    </button>
  );

  return (
    <Popover trigger={trigger} label="Account" open={open} onOpenChange={setOpen} className="w-64 p-1">
      {session.kind === 'guest' && (
        <>
          <p className="px-2 py-1.5 text-xs text-muted">Try the demo in any role</p>
          <ChoiceList
            value={session.role}
            choices={ROLES.map((role) => ({ value: role, ...ROLE_CHOICES[role] }))}
            onChoose={(role) => {
              rememberGuestRole(role);
              setOpen(false);
              void queryClient.invalidateQueries();
            }}
          />
          <p className="mt-1 border-t px-2 py-2 text-xs text-muted">
            To use any other connection, open the sign-in link that Viewkeeper printed at start-up.
          </p>
        </>
      )}
      {session.kind === 'member' && (
        <button type="button" onClick={() => leave.mutate()} className={CHOICE_ROW}>
          <LogOut aria-hidden className="size-3.5 text-muted" />
          Sign out
        </button>
      )}
      {session.kind === 'token' && (
        <p className="px-2 py-1.5 text-xs text-muted">
          This browser sends an API token, so there is no session to end.
        </p>
      )}
    </Popover>
  );
}
