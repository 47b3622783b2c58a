'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useSession } from '@/components/api/session';
import { ClosedCard } from '@/components/shell/closed-card';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { QueryState } from '@/components/ui/query-state';
import type { Member } from '@/lib/accounts/schema';
import { FixedEmailField, NameField, NewPasswordField } from './fields';

export function AccountPage(): ReactNode {
  const isMember = useSession().kind === 'member';
  const account = useQuery(api.session.account.queryOptions({ enabled: isMember }));
  if (!isMember)
    return (
      <ClosedCard needsAccount action="change an account" reason="This browser sends an API token, which has none." />
    );
  return (
    <QueryState query={account}>
      {(member) => (
        <div className="grid max-w-4xl grid-cols-1 items-start gap-4 md:grid-cols-2">
          <Profile member={member} />
          {member.signsInWith.includes('password') ? <Password /> : <NoPassword builtIn={member.builtIn} />}
        </div>
      )}
    </QueryState>
  );
}

function Profile({ member: { name, email, role } }: { member: Member }): ReactNode {
  const queryClient = useQueryClient();
  const rename = useMutation(
    api.session.rename.mutationOptions({
      onSuccess: async () => {
        await queryClient.invalidateQueries({ queryKey: api.session.key() });
        toast.success('Saved your name');
      },
    }),
  );
  return (
    <Card title="Profile" description={`You have the ${role} role.`}>
      <Form
        error={rename.error}
        onSubmit={(text) => rename.mutate({ name: text('name') })}
        submit={
          <Button type="submit" className="self-start" busy={rename.isPending}>
            Save the name
          </Button>
        }
      >
        {email !== null && <FixedEmailField email={email} />}
        <NameField defaultValue={name} />
      </Form>
    </Card>
  );
}

function Password(): ReactNode {
  const change = useMutation(api.session.changePassword.mutationOptions({ gcTime: 0 }));
  return (
    <Card title="Password" description="Changing it signs you out everywhere else. Your API tokens keep working.">
      <Form
        error={change.error}
        onSubmit={(text, form) => {
          const onSuccess = (): void => {
            form.reset();
            toast.success('Changed your password');
          };
          change.mutate({ currentPassword: text('current'), newPassword: text('password') }, { onSuccess });
        }}
        submit={
          <Button type="submit" className="self-start" busy={change.isPending}>
            Change the password
          </Button>
        }
      >
        <Field label="Current password">
          <Input name="current" type="password" required autoComplete="current-password" />
        </Field>
        <NewPasswordField label="New password" />
      </Form>
    </Card>
  );
}

function NoPassword({ builtIn }: { builtIn: boolean }): ReactNode {
  return (
    <Card title="Password">
      <p className="text-muted">
        {builtIn
          ? 'You are the built-in admin, which has no password. For an account of your own, invite yourself as an admin.'
          : 'You use single sign-on, and have no password here. An admin can give you a reset link to set one.'}
      </p>
      {builtIn && (
        <ButtonLink href="/settings/members" className="mt-4">
          Go to Members
        </ButtonLink>
      )}
    </Card>
  );
}
