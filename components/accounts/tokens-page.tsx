'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { KeyRound, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useSession } from '@/components/api/session';
import { RelativeTime } from '@/components/format/relative-time';
import { ClosedCard } from '@/components/shell/closed-card';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { Field } from '@/components/ui/field';
import { FormDialog } from '@/components/ui/form-dialog';
import { Select } from '@/components/ui/input';
import { QueryState } from '@/components/ui/query-state';
import { SecretDialog } from '@/components/ui/secret-dialog';
import { EmptyState } from '@/components/ui/states';
import { HeadRow, Table, Td, Tr } from '@/components/ui/table';
import type { Role } from '@/lib/accounts/roles';
import type { ApiToken } from '@/lib/accounts/schema';
import { Expiry } from './expiry';
import { NameField } from './fields';
import { RoleField } from './role-field';
import { ROLE_WORDS } from './role-words';

export function TokensPage(): ReactNode {
  const { kind, role } = useSession();
  const [isCreating, setIsCreating] = useState(false);
  const tokens = useQuery({
    queryKey: api.tokens.list.key(),
    queryFn: () => allItems('tokens', (cursor) => client.tokens.list({ cursor })),
    enabled: kind !== 'guest',
  });
  if (kind === 'guest') return <ClosedCard needsAccount action="create API tokens" />;

  return (
    <Card
      flush
      title="API tokens"
      description={`For scripts and CI jobs. A token never has a higher role than its owner.${role === 'admin' ? " As an admin, you see everybody's." : ''}`}
      actions={
        <Button
          variant="primary"
          icon={Plus}
          disabledReason={kind === 'token' ? 'A token cannot create a token. Sign in as a member.' : null}
          onClick={() => setIsCreating(true)}
        >
          Create a token
        </Button>
      }
    >
      <QueryState query={tokens}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={KeyRound} title="No tokens yet">
              A token lets a script call the same API as these pages.{' '}
              <a href="/api/v1/openapi.json" className="link">
                openapi.json
              </a>{' '}
              lists its routes.
            </EmptyState>
          ) : (
            <Table label="API tokens" wideOnly={[2, 4, 5]}>
              <HeadRow columns={['Token', 'Role', 'Owner', 'Created', 'Last used', 'Expires']} />
              <tbody>
                {all.map((token) => (
                  <TokenRow key={token.id} token={token} />
                ))}
              </tbody>
            </Table>
          )
        }
      </QueryState>
      {isCreating && <TokenDialog highest={role} onClose={() => setIsCreating(false)} />}
    </Card>
  );
}

function TokenRow({ token }: { token: ApiToken }): ReactNode {
  return (
    <Tr>
      <Td>
        <div className="font-medium">{token.name}</div>
        <div className="font-mono text-xs text-muted">…{token.ending}</div>
      </Td>
      <Td>{ROLE_WORDS[token.role].label}</Td>
      <Td>{token.owner.name}</Td>
      <Td>
        <RelativeTime at={token.createdAt} />
      </Td>
      <Td>
        <RelativeTime at={token.lastUsedAt} fallback="Never" />
      </Td>
      <Td>
        <Expiry of={token} />
      </Td>
      <Td className="text-right">
        <ConfirmDelete
          verb="Revoke"
          what={`the token ${token.name}`}
          size="sm"
          disabledReason={null}
          remove={() => client.tokens.revoke({ id: token.id })}
        >
          Whatever uses it is refused from its next request.
        </ConfirmDelete>
      </Td>
    </Tr>
  );
}

function TokenDialog({ highest, onClose }: { highest: Role; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const [role, setRole] = useState<Role>('viewer');
  const create = useMutation(
    api.tokens.create.mutationOptions({
      gcTime: 0,
      onSuccess: () => queryClient.invalidateQueries({ queryKey: api.tokens.key() }),
    }),
  );

  if (create.data) {
    return (
      <SecretDialog title={`Created ${create.data.name}`} label="Token" secret={create.data.secret} onClose={onClose}>
        Send it with each request, in the header <code className="text-xs text-fg">Authorization: Bearer TOKEN</code>.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Create a token"
      verb="Create"
      mutation={create}
      onClose={onClose}
      onSubmit={(text) => create.mutate({ name: text('name'), role, expiresInDays: Number(text('days')) || null })}
    >
      <NameField autoComplete="off" placeholder="What will use it, such as nightly CI" />
      <RoleField value={role} onChoose={setRole} highest={highest} />
      <Field label="Expires">
        <Select name="days" defaultValue="90">
          {[7, 30, 90, 365].map((days) => (
            <option key={days} value={days}>
              In {days} days
            </option>
          ))}
          <option value="">Never</option>
        </Select>
      </Field>
    </FormDialog>
  );
}
