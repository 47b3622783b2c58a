'use client';

import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Form } from '@/components/ui/form';
import type { Invitation } from '@/lib/accounts/schema';
import { authRequest, enter } from './auth-request';
import { FixedEmailField, NameField, NewPasswordField } from './fields';
import { LinkDoorway } from './link-doorway';
import { SsoButton } from './sso-button';

export function AcceptInvitation(): ReactNode {
  const accept = useMutation({
    mutationFn: (body: { secret: string; name: string; password: string }) => authRequest('invitation/accept', body),
    onSuccess: () => enter('/'),
  });
  return (
    <LinkDoorway<Pick<Invitation, 'email' | 'role' | 'invitedBy'>> title="Join your team" route="invitation">
      {({ email, role, invitedBy }, secret) => (
        <>
          <p className="wrap-anywhere text-muted">
            {invitedBy} has invited you to Viewkeeper, in the <span className="font-medium text-fg">{role}</span> role.
          </p>
          <Form
            error={accept.error}
            onSubmit={(text) => accept.mutate({ secret, name: text('name'), password: text('password') })}
            submit={
              <Button type="submit" variant="primary" busy={accept.isPending || accept.isSuccess}>
                Accept the invitation
              </Button>
            }
          >
            <FixedEmailField email={email} />
            <NameField autoFocus />
            <NewPasswordField label="Password" />
          </Form>
          <SsoButton next="/" />
        </>
      )}
    </LinkDoorway>
  );
}

export function ResetPassword(): ReactNode {
  const reset = useMutation({
    mutationFn: (body: { secret: string; password: string }) => authRequest('reset/accept', body),
    onSuccess: () => enter('/'),
  });
  return (
    <LinkDoorway<{ email: string }> title="Set a new password" route="reset">
      {({ email }, secret) => (
        <Form
          error={reset.error}
          onSubmit={(text) => reset.mutate({ secret, password: text('password') })}
          submit={
            <Button type="submit" variant="primary" busy={reset.isPending || reset.isSuccess}>
              Set the password
            </Button>
          }
        >
          <p className="text-muted">This signs you in here, and out everywhere else.</p>
          <FixedEmailField email={email} />
          <NewPasswordField label="New password" />
        </Form>
      )}
    </LinkDoorway>
  );
}
