'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { Check, UserRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial, useSession } from '@/components/api/session';
import { formatCount } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { CHOICE_ROW } from '@/components/ui/choice-list';
import { SearchInput } from '@/components/ui/input';
import { Popover } from '@/components/ui/popover';
import { QueryState } from '@/components/ui/query-state';
import { matchesSearch } from '@/components/ui/search';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Notice } from '@/components/ui/states';
import { ownersContract } from '@/lib/api/contract/notifications';
import { ME, type Owner } from '@/lib/owners/schema';

interface OwnerPickerProps {
  ids: string[];
  /** Left out for a selection, whose views may each have another. */
  owner?: Owner | null;
}

interface Choice {
  id: string | null;
  name: string;
}

export function OwnerPicker({ ids, owner }: OwnerPickerProps): ReactNode {
  const [open, setOpen] = useState(false);
  const trigger = (
    <Button
      icon={UserRound}
      size={owner === undefined ? 'sm' : 'md'}
      disabledReason={useRoleDenial(ownersContract.assign)}
    >
      <span className="max-w-44 truncate">
        {owner === undefined ? 'Set owner' : owner === null ? 'No owner' : `Owner: ${owner.name}`}
      </span>
    </Button>
  );
  return (
    <Popover
      trigger={trigger}
      label="Choose an owner"
      align="end"
      open={open}
      onOpenChange={setOpen}
      className="w-72 p-1"
    >
      <Choices ids={ids} owner={owner} onDone={() => setOpen(false)} />
    </Popover>
  );
}

function Choices({ ids, owner, onDone }: OwnerPickerProps & { onDone: () => void }): ReactNode {
  const session = useSession();
  const connection = useConnection().id;
  const queryClient = useQueryClient();
  const [search, setSearch] = useState('');
  const isGuest = session.kind === 'guest';
  const people = useQuery({
    queryKey: api.owners.people.key(),
    queryFn: () => allItems('people', (cursor) => client.owners.people({ cursor })),
    enabled: !isGuest,
  });
  const assign = useMutation({
    mutationFn: ({ id }: Choice) => client.owners.assign({ connection, ids, owner: id }),
    onSuccess: async (_, { id, name }) => {
      await queryClient.invalidateQueries({ queryKey: api.views.key() });
      const views = ids.length === 1 ? ids[0] : formatCount(ids.length, 'view');
      toast.success(id === ME ? `You now own ${views}` : `${name} now owns ${views}`);
      onDone();
    },
  });

  const row = (choice: Choice, isCurrent: boolean): ReactNode => (
    <button
      key={choice.id}
      type="button"
      aria-pressed={isCurrent}
      disabled={assign.isPending}
      onClick={() => assign.mutate(choice)}
      className={CHOICE_ROW}
    >
      <span className="min-w-0 flex-1 truncate">{choice.name}</span>
      {isCurrent && <Check aria-hidden className="size-3.5" />}
    </button>
  );

  return (
    <>
      <p className="px-2 py-1.5 text-xs text-muted">
        An owner is told of what concerns their view. Without one, every engineer is.
      </p>
      {row({ id: ME, name: 'Me' }, owner?.isYou === true)}
      {row({ id: null, name: 'Nobody' }, owner === null)}
      <div className="mt-1 border-t pt-1">
        {isGuest ? (
          <p className="px-2 py-1.5 text-xs text-muted">Sign in to choose among the members.</p>
        ) : (
          <QueryState query={people} loading={<SkeletonRows rows={2} className="p-2" />}>
            {(all) => {
              const found = all.filter(({ name }) => matchesSearch(search, [name]));
              return (
                <>
                  <SearchInput
                    aria-label="Search members"
                    value={search}
                    onChange={(event) => setSearch(event.target.value)}
                    className="m-1"
                  />
                  <div className="max-h-56 overflow-y-auto">
                    {found.map((person) => row(person, person.id === owner?.id))}
                  </div>
                  {found.length === 0 && <p className="px-2 py-1.5 text-xs text-muted">No member matches.</p>}
                </>
              );
            }}
          </QueryState>
        )}
      </div>
      {assign.error && <Notice tone="bad">{assign.error.message}</Notice>}
    </>
  );
}
