'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api, client } from '@/components/api/client';
import { formatInstant } from '@/components/format/instants';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { FormDialog } from '@/components/ui/form-dialog';
import { SecretDialog } from '@/components/ui/secret-dialog';
import { Td, Tr } from '@/components/ui/table';
import type { Member } from '@/lib/accounts/schema';
import { RoleField } from './role-field';
import { ROLE_WORDS } from './role-words';

const METHODS = { password: 'Password', sso: 'Single sign-on' };
const LOSES_LINKS = ' The invitations and reset links that they made stop working.';

interface MemberRowProps {
  member: Member;
  isSelf: boolean;
  isLastAdmin: boolean;
}

export function MemberRow({ member, isSelf, isLastAdmin }: MemberRowProps): ReactNode {
  const { id, name, email, role, builtIn, signsInWith } = member;
  const [isChanging, setIsChanging] = useState(false);
  const lastAdmin = isLastAdmin ? 'This is the last admin. Make somebody else an admin first.' : null;

  return (
    <Tr>
      <Td className="max-sm:wrap-anywhere">
        <div className="flex items-center gap-2 font-medium">
          {name} {isSelf && <Badge>You</Badge>}
        </div>
        <div className="text-xs text-muted">{email ?? 'Built in'}</div>
      </Td>
      <Td>{ROLE_WORDS[role].label}</Td>
      <Td className="whitespace-nowrap">
        {builtIn ? 'The printed link' : signsInWith.map((method) => METHODS[method]).join(', ')}
      </Td>
      <Td>
        <RelativeTime at={member.lastSignInAt} fallback="Never" />
      </Td>
      <Td>
        <div className="flex justify-end gap-1 max-sm:flex-col max-sm:items-end">
          <Button
            size="sm"
            variant="ghost"
            disabledReason={builtIn ? 'The built-in admin has no other role.' : lastAdmin}
            onClick={() => setIsChanging(true)}
          >
            Change role
          </Button>
          <ResetLinkButton member={member} />
          <ConfirmDelete
            verb="Remove"
            what={name}
            size="sm"
            disabledReason={lastAdmin}
            remove={() => client.members.remove({ id })}
          >
            They are signed out at once, and their API tokens are revoked. What they built stays.
            {role === 'admin' && LOSES_LINKS}
          </ConfirmDelete>
        </div>
        {isChanging && <RoleDialog member={member} onClose={() => setIsChanging(false)} />}
      </Td>
    </Tr>
  );
}

function RoleDialog({ member, onClose }: { member: Member; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const [role, setRole] = useState(member.role);
  const change = useMutation(
    api.members.setRole.mutationOptions({
      onSuccess: async () => {
        toast.success(`${member.name} now has the ${role} role`);
        onClose();
        // The session first: an admin who stepped down may no longer read the lists.
        await queryClient.invalidateQueries({ queryKey: api.session.key() });
        await queryClient.invalidateQueries();
      },
    }),
  );
  return (
    <FormDialog
      title={`Change the role of ${member.name}`}
      description={`It holds at once, and caps their API tokens too.${member.role === 'admin' ? LOSES_LINKS : ''}`}
      verb="Change the role"
      mutation={change}
      onClose={onClose}
      onSubmit={() => change.mutate({ id: member.id, role })}
    >
      <RoleField value={role} onChoose={setRole} />
    </FormDialog>
  );
}

function ResetLinkButton({ member: { id, name, builtIn } }: { member: Member }): ReactNode {
  const issue = useMutation(
    api.members.resetLink.mutationOptions({
      gcTime: 0,
      onError: (error) => toast.error('No link was made', { description: error.message }),
    }),
  );
  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        icon={KeyRound}
        busy={issue.isPending}
        disabledReason={builtIn ? 'The built-in admin has no password.' : null}
        onClick={() => issue.mutate({ id })}
      >
        Reset link
      </Button>
      {issue.data && (
        <SecretDialog
          title={`Send this link to ${name}`}
          label="Reset link"
          secret={issue.data.link}
          onClose={issue.reset}
        >
          Whoever opens it sets their password, which also ends their sessions. It works once, until{' '}
          {formatInstant(issue.data.expiresAt)}.
        </SecretDialog>
      )}
    </>
  );
}
