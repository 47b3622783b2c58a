'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { toast } from 'sonner';
import { allItems } from '@/components/api/all-pages';
import { api, client, errorCodeOf } from '@/components/api/client';
import { useConnections } from '@/components/api/connection';
import { VersionConflict } from '@/components/impact/version-conflict';
import { Button } from '@/components/ui/button';
import { Switch } from '@/components/ui/checkbox';
import { Dialog } from '@/components/ui/dialog';
import { Disclosure } from '@/components/ui/disclosure';
import { Field } from '@/components/ui/field';
import { Input, Textarea } from '@/components/ui/input';
import { Notice } from '@/components/ui/states';
import type { Connection } from '@/lib/connections/schema';
import { CheckReport } from './check-report';
import { ClusterField } from './cluster-field';
import { ClusterReport } from './cluster-report';
import { draftOf, inputOf, problemsOf, withAddress, type ConnectionDraft } from './connection-draft';

const ADVANCED = [
  'caCertificate',
  'databases',
  'ownDatabase',
  'scanIntervalSeconds',
  'maxConcurrentQueries',
  'maxConcurrentRefreshes',
] as const;

const PARTS = {
  url: 'address',
  username: 'user',
  cluster: 'cluster',
  allowWrites: 'writes',
  paused: 'pause',
  caCertificate: 'certificate',
  databases: 'databases',
  ownDatabase: 'own database',
  scanIntervalSeconds: 'scan interval',
  maxConcurrentQueries: 'concurrent queries',
  maxConcurrentRefreshes: 'concurrent refreshes',
};

async function loadConnection(id: string): Promise<Connection | null> {
  const connections = await allItems('connections', (cursor) => client.connections.list({ cursor }));
  return connections.find((connection) => connection.id === id) ?? null;
}

type TextField = Exclude<keyof ConnectionDraft, 'allowWrites' | 'paused' | 'password'>;

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'start' });
}

export function ConnectionDialog({
  connection,
  onClose,
}: {
  connection: Connection | undefined;
  onClose: () => void;
}): ReactNode {
  const queryClient = useQueryClient();
  const { connections, select } = useConnections();
  const formId = useId();
  // The version that was opened, so that somebody else's save in the meantime is a conflict.
  const [saved, setSaved] = useState(connection);
  const [draft, setDraft] = useState(() => draftOf(saved));
  const [hasTried, setHasTried] = useState(false);

  const test = useMutation(api.capabilities.test.mutationOptions({ gcTime: 0 }));
  const save = useMutation(
    api.connections.save.mutationOptions({
      gcTime: 0,
      onSuccess: async ({ id }) => {
        await queryClient.invalidateQueries({ queryKey: api.connections.key() });
        toast.success(`Saved the connection ${id}`);
        onClose();
        select(id);
      },
    }),
  );

  const problems = problemsOf(
    draft,
    saved,
    connections.map(({ id }) => id),
  );
  const shown = hasTried && !save.isPending && !save.isSuccess ? problems : {};
  const isFromFlag = saved?.origin === 'flag';
  const error = save.error ?? test.error;

  function edit(next: ConnectionDraft): void {
    setDraft(next);
    test.reset();
  }

  function send(mutation: typeof test | typeof save): void {
    setHasTried(true);
    if (Object.keys(problems).length > 0) return;
    test.reset();
    save.reset();
    mutation.mutate(inputOf(draft, saved));
  }

  const bind = (field: TextField): ComponentProps<'input'> & ComponentProps<'textarea'> => ({
    value: draft[field],
    spellCheck: false,
    autoComplete: 'off',
    onChange: ({ target }: { target: { value: string } }) => edit({ ...draft, [field]: target.value }),
  });

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title={saved ? `Edit the connection ${saved.id}` : 'Add a connection'}
      description={
        isFromFlag
          ? 'Its address, user, cluster and writes come from --clickhouse, --cluster and --allow-writes. Change those and restart.'
          : 'In the background, Viewkeeper reads only system tables until you build a rollup.'
      }
      footer={
        <>
          <Button className="mr-auto" busy={test.isPending} onClick={() => send(test)}>
            Test connection
          </Button>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" form={formId} variant="primary" busy={save.isPending}>
            Save
          </Button>
        </>
      }
    >
      <form
        id={formId}
        noValidate
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          send(save);
        }}
      >
        <div className="grid gap-4 sm:grid-cols-2">
          <Field label="Name" error={shown.connection}>
            <Input {...bind('connection')} disabled={Boolean(saved)} placeholder="production" />
          </Field>
          <Field label="Address" error={shown.url} hint="The HTTP interface: usually port 8123, or 8443 with TLS.">
            <Input
              {...bind('url')}
              disabled={isFromFlag}
              placeholder="https://clickhouse.example.com:8443"
              onChange={({ target }) => edit(withAddress(draft, target.value, saved))}
            />
          </Field>
          <Field label="User" error={shown.username}>
            <Input {...bind('username')} disabled={isFromFlag} placeholder="default" />
          </Field>
          <Field
            label="Password"
            error={shown.password}
            hint={
              saved && draft.password !== null
                ? 'This replaces the stored one, which is never sent to a new address.'
                : 'Stored encrypted, and never shown again.'
            }
          >
            <Input
              type="password"
              autoComplete="new-password"
              disabled={isFromFlag}
              value={draft.password ?? ''}
              placeholder={draft.password === null ? 'Unchanged' : undefined}
              onChange={({ target }) => edit({ ...draft, password: target.value })}
            />
          </Field>
          <ClusterField
            value={draft.cluster}
            error={shown.cluster}
            disabled={isFromFlag}
            known={test.data?.status === 'ok' ? test.data.clusters : undefined}
            onChange={(cluster) => edit({ ...draft, cluster })}
          />
          <Switch
            label="Allow writes"
            hint={`To build rollups in the database ${draft.ownDatabase}, and to refresh views on request.`}
            disabled={isFromFlag}
            checked={draft.allowWrites}
            onCheckedChange={(allowWrites) => edit({ ...draft, allowWrites })}
          />
          <Switch
            label="Pause"
            hint="Send nothing to this warehouse in the background."
            checked={draft.paused}
            onCheckedChange={(paused) => edit({ ...draft, paused })}
          />
        </div>
        <Disclosure
          label="Certificate, databases and limits"
          open={hasTried && ADVANCED.some((field) => problems[field]) ? true : undefined}
        >
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="CA certificate" error={shown.caCertificate} hint="PEM. Only for a private authority.">
              <Textarea
                {...bind('caCertificate')}
                rows={3}
                className="font-mono text-xs"
                placeholder="-----BEGIN CERTIFICATE-----"
              />
            </Field>
            <Field label="Databases to watch" error={shown.databases} hint="One on each line. Empty watches them all.">
              <Textarea {...bind('databases')} rows={3} className="font-mono text-xs" />
            </Field>
          </div>
          <div className="grid gap-4 sm:grid-cols-3">
            <Field label="Own database" error={shown.ownDatabase} hint="Where rollups are built.">
              <Input {...bind('ownDatabase')} />
            </Field>
            <Field label="Scan interval" error={shown.scanIntervalSeconds} hint="In seconds.">
              <Input {...bind('scanIntervalSeconds')} inputMode="numeric" />
            </Field>
            <Field label="Concurrent queries" error={shown.maxConcurrentQueries} hint="The most at one time.">
              <Input {...bind('maxConcurrentQueries')} inputMode="numeric" />
            </Field>
            <Field
              label="Concurrent refreshes"
              error={shown.maxConcurrentRefreshes}
              hint="The most managed views rebuilt at one time."
            >
              <Input {...bind('maxConcurrentRefreshes')} inputMode="numeric" />
            </Field>
          </div>
        </Disclosure>
      </form>
      {error && (
        <div ref={reveal}>
          {saved && errorCodeOf(error) === 'CONFLICT' ? (
            <VersionConflict
              noun="connection"
              opened={saved}
              load={() => loadConnection(saved.id)}
              parts={PARTS}
              message={error.message}
              onOverwrite={(version) => {
                test.reset();
                save.mutate({ ...inputOf(draft, saved), version });
              }}
              onDiscard={(theirs) => {
                setSaved(theirs);
                edit(draftOf(theirs));
                save.reset();
              }}
            />
          ) : (
            <Notice tone="bad">{error.message}</Notice>
          )}
        </div>
      )}
      {test.data && (
        <section ref={reveal} aria-label="Test result" className="border-t pt-4">
          <ClusterReport cluster={test.data.cluster} />
          <CheckReport check={test.data} />
        </section>
      )}
    </Dialog>
  );
}
