'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Mail } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { Button } from '@/components/ui/button';
import { Switch } from '@/components/ui/checkbox';
import { Dialog } from '@/components/ui/dialog';
import { QueryState } from '@/components/ui/query-state';

export function DigestButton({ connection }: { connection: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const digest = useQuery(api.reports.digest.queryOptions({ input: { connection }, enabled: open }));
  const subscribe = useMutation(
    api.reports.subscribe.mutationOptions({
      onSuccess: async ({ subscribed }) => {
        await digest.refetch();
        toast.success(subscribed ? 'You will get the digest each Monday' : 'You will no longer get the digest');
      },
      onError: ({ message }) => toast.error('Your subscription was not changed', { description: message }),
    }),
  );
  return (
    <>
      <Button icon={Mail} onClick={() => setOpen(true)}>
        Weekly digest
      </Button>
      <Dialog
        open={open}
        onOpenChange={setOpen}
        title="Weekly digest"
        description="Sent each Monday for the week before, in UTC. It leaves out restricted datasets."
      >
        <QueryState query={digest}>
          {({ subscribed, title, text }) => (
            <>
              <Switch
                label="Send it to my notifications"
                hint="An admin can also send it by mail, to Slack or to a webhook, under Settings."
                checked={subscribe.isPending ? subscribe.variables.subscribed : subscribed}
                onCheckedChange={(wanted) => subscribe.mutate({ connection, subscribed: wanted })}
              />
              <section aria-label="Preview" className="rounded-lg border bg-canvas px-4 py-3 wrap-anywhere">
                <h3 className="font-medium">{title}</h3>
                <p className="mt-2 whitespace-pre-line text-muted">{text}</p>
              </section>
            </>
          )}
        </QueryState>
      </Dialog>
    </>
  );
}
