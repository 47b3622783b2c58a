'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { formatInstant } from '@/components/format/instants';
import { Field } from '@/components/ui/field';
import { FormDialog } from '@/components/ui/form-dialog';
import { Input } from '@/components/ui/input';
import { SecretDialog } from '@/components/ui/secret-dialog';
import type { Invitation } from '@/lib/accounts/schema';
import { RoleField } from './role-field';

export type InvitationDraft = Pick<Invitation, 'email' | 'role'>;

export function InviteDialog({ draft, onClose }: { draft: InvitationDraft; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const [role, setRole] = useState(draft.role);
  const invite = useMutation(
    api.invitations.create.mutationOptions({
      gcTime: 0,
      onSuccess: () => queryClient.invalidateQueries({ queryKey: api.invitations.key() }),
    }),
  );

  if (invite.data) {
    const { email, link, expiresAt } = invite.data;
    return (
      <SecretDialog title={`Send this link to ${email}`} label="Invitation link" secret={link} onClose={onClose}>
        Viewkeeper sends no email. Whoever opens the link joins in the {role} role. It works once, until{' '}
        {formatInstant(expiresAt)}.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Invite a member"
      description="You get a link to pass on. It replaces any earlier one for the same address."
      verb="Create the link"
      mutation={invite}
      onClose={onClose}
      onSubmit={(text) => invite.mutate({ email: text('email'), role })}
    >
      <Field label="Email">
        <Input name="email" type="email" required defaultValue={draft.email} autoComplete="off" />
      </Field>
      <RoleField value={role} onChoose={setRole} />
    </FormDialog>
  );
}
