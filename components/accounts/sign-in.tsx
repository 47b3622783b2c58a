'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Doorway } from '@/components/shell/doorway';
import { Button, ButtonLink } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Notice } from '@/components/ui/states';
import { returnPath, SSO_FAILURES } from '@/lib/accounts/schema';
import { authRequest, enter, signInMethods } from './auth-request';
import { SsoButton } from './sso-button';

export type SignInParams = Partial<Record<'next' | 'link' | 'sso' | 'demo', string | string[]>>;

export function SignIn({ params }: { params: SignInParams }): ReactNode {
  const next = returnPath(String(params.next ?? ''));
  const ssoFailure = Object.entries(SSO_FAILURES).find(([code]) => code === params.sso)?.[1];
  const methods = useQuery(signInMethods);
  const isNew = methods.data?.hasAdmin === false;
  const signIn = useMutation({
    mutationFn: (login: { email: string; password: string }) => authRequest('sign-in', login),
    onSuccess: () => enter(next),
  });

  // The form waits, so that it neither moves under the pointer nor is sent before React can handle it.
  if (!methods.isFetched)
    return (
      <Doorway title="Sign in">
        <SkeletonRows className="p-0" />
      </Doorway>
    );
  return (
    <Doorway title="Sign in">
      {params.link === 'used' && (
        <Notice tone="warn" title="That link no longer works">
          It was used, has expired, or was replaced. For a new one, start Viewkeeper with{' '}
          <code className="whitespace-nowrap">--sign-in-link</code>.
        </Notice>
      )}
      {ssoFailure && <Notice tone="bad">{ssoFailure}</Notice>}
      {isNew && params.link !== 'used' && (
        <Notice title="Setting Viewkeeper up?">
          Open the sign-in link that it printed at start-up, in the terminal or log of the server. Then invite yourself
          and your team in Settings.
        </Notice>
      )}
      <Form
        error={signIn.error}
        onSubmit={(text) => signIn.mutate({ email: text('email'), password: text('password') })}
        submit={
          <Button type="submit" variant="primary" busy={signIn.isPending || signIn.isSuccess}>
            Sign in
          </Button>
        }
      >
        <Field label="Email">
          <Input name="email" type="email" required autoFocus autoComplete="username" />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" required autoComplete="current-password" />
        </Field>
      </Form>
      <SsoButton next={next} />
      <p className="text-xs text-muted">
        No account, or forgot your password? An admin of your team can give you an invitation or a reset link.
      </p>
      {params.demo && (
        <ButtonLink href="/?connection=demo" variant="ghost">
          Back to the demo
        </ButtonLink>
      )}
    </Doorway>
  );
}
