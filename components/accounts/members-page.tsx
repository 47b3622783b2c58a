'use client';

import { useQuery } from '@tanstack/react-query';
import { UserPlus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useRoleDenial, useSession } from '@/components/api/session';
import { ClosedCard } from '@/components/shell/closed-card';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState, Notice } from '@/components/ui/states';
import { HeadRow, Table, Td, Tr } from '@/components/ui/table';
import type { Member } from '@/lib/accounts/schema';
import { contract } from '@/lib/api/contract/contract';
import { Expiry } from './expiry';
import { InviteDialog, type InvitationDraft } from './invite-dialog';
import { MemberRow } from './member-row';
import { ROLE_WORDS } from './role-words';

const REFRESH_MS = 10_000;

export function MembersPage(): ReactNode {
  const isGuest = useSession().kind === 'guest';
  const denial = useRoleDenial(contract.members.list);
  return isGuest || denial ? <ClosedCard needsAccount action="manage members" reason={denial} /> : <Team />;
}

function Team(): ReactNode {
  const [draft, setDraft] = useState<InvitationDraft | null>(null);
  const self = useQuery(api.session.account.queryOptions({ enabled: useSession().kind === 'member' })).data;
  const members = useQuery({
    queryKey: api.members.list.key(),
    queryFn: () => allItems('members', (cursor) => client.members.list({ cursor })),
    refetchInterval: REFRESH_MS,
  });
  const admins = members.data?.filter(({ role }) => role === 'admin');
  const isLastAdmin = ({ id, role }: Member): boolean =>
    role === 'admin' && !admins?.some((other) => other.id !== id && (!other.builtIn || other.id === self?.id));

  return (
    <>
      {admins?.every(({ builtIn }) => builtIn) && (
        <Notice
          title="Give yourself an account"
          action={<Button onClick={() => setDraft({ email: '', role: 'admin' })}>Invite an admin</Button>}
        >
          The built-in admin has no password. Until the team has an admin of its own, every start prints a sign-in link
          to the server's log.
        </Notice>
      )}
      <Card
        flush
        title="Members"
        description="Nobody can sign up: an invitation is the only way to join."
        actions={
          <Button variant="primary" icon={UserPlus} onClick={() => setDraft({ email: '', role: 'viewer' })}>
            Invite a member
          </Button>
        }
      >
        <QueryState query={members}>
          {(all) => (
            <Table label="Members" wideOnly={[3, 4]}>
              <HeadRow columns={['Member', 'Role', 'Signs in with', 'Last sign-in']} />
              <tbody>
                {all.map((member) => (
                  <MemberRow
                    key={member.id}
                    member={member}
                    isSelf={member.id === self?.id}
                    isLastAdmin={isLastAdmin(member)}
                  />
                ))}
              </tbody>
            </Table>
          )}
        </QueryState>
      </Card>
      <Invitations onRenew={setDraft} />
      {draft && <InviteDialog draft={draft} onClose={() => setDraft(null)} />}
    </>
  );
}

function Invitations({ onRenew }: { onRenew: (draft: InvitationDraft) => void }): ReactNode {
  const invitations = useQuery({
    queryKey: api.invitations.list.key(),
    queryFn: () => allItems('invitations', (cursor) => client.invitations.list({ cursor })),
    refetchInterval: REFRESH_MS,
  });
  return (
    <Card flush title="Invitations">
      <QueryState query={invitations}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState title="No open invitations">One stays here until it is accepted or revoked.</EmptyState>
          ) : (
            <Table label="Invitations" wideOnly={[3, 4]}>
              <HeadRow columns={['Email', 'Role', 'Invited by', 'Expires']} />
              <tbody>
                {all.map((invitation) => (
                  <Tr key={invitation.id}>
                    <Td className="font-medium max-sm:wrap-anywhere">{invitation.email}</Td>
                    <Td>{ROLE_WORDS[invitation.role].label}</Td>
                    <Td>{invitation.invitedBy}</Td>
                    <Td>
                      <Expiry of={invitation} />
                    </Td>
                    <Td>
                      <div className="flex justify-end gap-1 max-sm:flex-col max-sm:items-end">
                        <Button size="sm" variant="ghost" onClick={() => onRenew(invitation)}>
                          New link
                        </Button>
                        <ConfirmDelete
                          verb="Revoke"
                          what={`the invitation of ${invitation.email}`}
                          size="sm"
                          disabledReason={null}
                          remove={() => client.invitations.revoke({ id: invitation.id })}
                        >
                          Its link stops working, and the address can no longer join by single sign-on.
                        </ConfirmDelete>
                      </div>
                    </Td>
                  </Tr>
                ))}
              </tbody>
            </Table>
          )
        }
      </QueryState>
    </Card>
  );
}
