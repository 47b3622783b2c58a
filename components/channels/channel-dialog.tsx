'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api, client } from '@/components/api/client';
import { TOPIC_WORDS } from '@/components/notifications/topics';
import { Checkbox, Switch } from '@/components/ui/checkbox';
import { Disclosure } from '@/components/ui/disclosure';
import { Field } from '@/components/ui/field';
import { Fieldset } from '@/components/ui/fieldset';
import { FormDialog } from '@/components/ui/form-dialog';
import { Input, Select, Textarea } from '@/components/ui/input';
import { SecretDialog } from '@/components/ui/secret-dialog';
import { Segmented } from '@/components/ui/segmented';
import type { Channel } from '@/lib/notifications/channels/schema';
import { severitySchema, TOPICS } from '@/lib/notifications/schema';
import { draftOf, inputOf, KIND_LABELS, type Draft, type DraftProps } from './channel-draft';
import { DestinationFields } from './destination-fields';

const KINDS = (['slack', 'webhook', 'smtp'] as const).map((value) => ({ value, label: KIND_LABELS[value] }));

export function ChannelDialog({ opened, onClose }: { opened?: Channel; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  // As it was when the dialog opened, so that somebody else's save since then is a conflict.
  const [channel] = useState(opened);
  const [draft, setDraft] = useState(() => draftOf(channel));
  const edit = (changes: Partial<Draft>): void => setDraft({ ...draft, ...changes });
  const save = useMutation({
    gcTime: 0,
    mutationFn: () =>
      channel
        ? client.channels.update({ ...inputOf(draft), id: channel.id, version: channel.version })
        : client.channels.create(inputOf(draft)),
    onSuccess: async ({ name, generatedSecret }) => {
      await queryClient.invalidateQueries({ queryKey: api.channels.key() });
      if (generatedSecret !== null) return;
      toast.success(`Saved the channel ${name}`);
      onClose();
    },
  });

  if (save.data?.generatedSecret) {
    return (
      <SecretDialog
        title={`Saved ${save.data.name}`}
        label="Signing key"
        secret={save.data.generatedSecret}
        onClose={onClose}
      >
        The header Viewkeeper-Signature holds <code className="text-xs text-fg">v1=</code> and the HMAC-SHA256 under
        this key, in hex, of the header Viewkeeper-Timestamp, a dot and the body.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title={channel ? `Edit ${channel.name}` : 'Add a channel'}
      verb="Save"
      mutation={save}
      onClose={onClose}
      onSubmit={() => save.mutate()}
    >
      {!channel && (
        <div>
          <Segmented label="Kind" value={draft.kind} options={KINDS} onChange={(kind) => edit({ kind, secret: '' })} />
        </div>
      )}
      <Field label="Name">
        <Input
          required
          maxLength={80}
          autoComplete="off"
          value={draft.name}
          onChange={(event) => edit({ name: event.target.value })}
        />
      </Field>
      <DestinationFields draft={draft} edit={edit} channel={channel} />
      <TopicFields draft={draft} edit={edit} />
      {channel && (
        <Switch
          label="Enabled"
          hint="While it is off, nothing new is queued for it, and what is queued waits."
          checked={draft.enabled}
          onCheckedChange={(enabled) => edit({ enabled })}
        />
      )}
      <Disclosure label="Advanced" open={Boolean(channel?.caCertificate) || channel?.includeRestricted}>
        <Checkbox
          label="Send the details of restricted datasets"
          hint="Otherwise the channel hears only that something happened. Whoever reads it sees them, in any role."
          checked={draft.includeRestricted}
          onCheckedChange={(includeRestricted) => edit({ includeRestricted })}
        />
        <Field label="CA certificate" hint="PEM, for a receiver whose certificate is signed by a private authority.">
          <Textarea
            rows={3}
            spellCheck={false}
            className="font-mono text-xs"
            value={draft.caCertificate}
            onChange={(event) => edit({ caCertificate: event.target.value })}
          />
        </Field>
      </Disclosure>
    </FormDialog>
  );
}

function TopicFields({ draft, edit }: DraftProps): ReactNode {
  return (
    <>
      <Fieldset label="Topics">
        {TOPICS.map((topic) => (
          <Checkbox
            key={topic}
            {...TOPIC_WORDS[topic]}
            checked={draft.topics.includes(topic)}
            onCheckedChange={(checked) =>
              edit({ topics: TOPICS.filter((each) => (each === topic ? checked : draft.topics.includes(each))) })
            }
          />
        ))}
      </Fieldset>
      {draft.topics.includes('alerts') && (
        <Field label="Least severity">
          <Select
            value={draft.leastSeverity}
            onChange={(event) => edit({ leastSeverity: severitySchema.parse(event.target.value) })}
          >
            <option value="info">Every alert</option>
            <option value="warning">Warnings and errors</option>
            <option value="error">Errors only</option>
          </Select>
        </Field>
      )}
    </>
  );
}
