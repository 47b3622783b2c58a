'use client';

import { keepPreviousData, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useId, useMemo, useState, type ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Fieldset } from '@/components/ui/fieldset';
import { Input } from '@/components/ui/input';
import { Remedy } from '@/components/ui/remedy';
import { Segmented } from '@/components/ui/segmented';
import { SkeletonRows } from '@/components/ui/skeleton';
import { SqlEditor } from '@/components/ui/sql-editor';
import { Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import type { DatasetCheck } from '@/lib/datasets/schema';
import { askable, type Draft } from './draft';
import { freeAlias, nodesOf, withNode, type DraftNode, type Join } from './draft-graph';
import { KeyRows } from './key-rows';
import { OfferList } from './offer-list';
import { offersOf, withOffers, type Offer } from './offers';
import { withAliasRenamed } from './references';
import { completionsOf } from './use-check';
import { useTables } from './use-tables';

export interface NodeTarget {
  /** The source is 0. */
  index: number;
  isNew: boolean;
  /** The alias of the node that a new join starts from. */
  from?: string;
}

interface NodeDialogProps {
  draft: Draft;
  target: NodeTarget;
  known?: DatasetCheck['nodes'];
  onApply: (draft: Draft) => void;
  onClose: () => void;
}

const KINDS = [
  { value: 'table', label: 'Table' },
  { value: 'sql', label: 'SQL' },
] as const;
const JOIN_TYPES = [
  { value: 'left', label: 'Left' },
  { value: 'inner', label: 'Inner' },
] as const;
const JOIN_HINTS = {
  left: 'A row without a match is kept, with NULL for these columns.',
  inner: 'A row without a match is left out of every chart.',
};

export function NodeDialog({ draft, target, known, onApply, onClose }: NodeDialogProps): ReactNode {
  const { index, isNew, from } = target;
  const { connection } = draft;
  const nodes = nodesOf(draft);
  const original = nodes[index];
  const isJoin = index > 0;
  const listId = useId();
  const tables = useTables(connection).data;

  const [kind, setKind] = useState<'table' | 'sql'>(original?.sql === undefined ? 'table' : 'sql');
  const [texts, setTexts] = useState({ table: original?.table ?? '', sql: original?.sql ?? '' });
  const [type, setType] = useState(original?.type ?? 'left');
  // These follow the table and its proposal until the user sets them.
  const [typedAlias, setTypedAlias] = useState(original?.alias);
  const [keys, setKeys] = useState(original?.on && { on: original.on, alias: original.alias });
  const [picks, setPicks] = useState<ReadonlyMap<string, boolean>>(new Map());

  const body: Pick<DraftNode, 'table' | 'sql'> = { [kind]: texts[kind] };
  const taken = nodes.toSpliced(index, 1).map((other) => other.alias);
  const alias = typedAlias ?? freeAlias(body.table, taken);
  const aliasError =
    alias === '' ? 'Give it an alias.' : taken.includes(alias) ? `Another table is named ${alias}.` : null;
  const isHalfTyped =
    kind === 'table' &&
    texts.table !== original?.table &&
    !tables?.some(({ id }) => id === texts.table) &&
    tables?.some(({ id }) => id.includes(texts.table));
  const bodyError = texts[kind] && !isHalfTyped ? null : kind === 'table' ? 'Pick a table.' : 'Write a SELECT.';

  // Keys and fields are written with the alias that the node began with, and are renamed together at the end.
  const rename = { from: original?.alias ?? keys?.alias ?? alias, to: alias };
  const [question, isTyping] = useDebounced(
    bodyError || aliasError
      ? null
      : { connection, node: { alias: rename.from, ...body }, earlier: nodes.slice(0, index), from },
  );
  const proposing = useQuery(
    api.datasets.proposeNode.queryOptions({
      input: question ?? skipToken,
      placeholderData: keepPreviousData,
      ...ON_DEMAND,
    }),
  );
  const proposal = bodyError ? undefined : proposing.data;
  const on: Join['on'] = keys?.on ?? [proposal?.keys[0]?.on ?? ['', '']];
  const keyError = isJoin && on.flat().includes('') ? 'Fill in both sides of each key.' : null;
  const node: DraftNode = { alias, ...body, ...(isJoin && { type, on }) };
  const isProposing = isTyping || proposing.isFetching;
  const joinProblem = useJoinProblem(
    isJoin && !(bodyError ?? aliasError ?? keyError) && proposal ? withNode(draft, index, node) : null,
    index,
    rename,
  );

  const offers = proposal ? offersOf(draft, node, proposal) : [];
  const isPicked = (offer: Offer): boolean => picks.get(offer.key) ?? (isNew && offer.isAdvised);
  const apply = useMutation({
    mutationFn: () => withAliasRenamed(withOffers(withNode(draft, index, node), offers.filter(isPicked)), rename),
    onSuccess: onApply,
  });

  const ownColumns = useMemo(() => completionsOf(proposal ? [proposal] : []), [proposal]);
  const earlierColumns = useMemo(() => {
    const earlier = nodesOf(draft).slice(0, index);
    return completionsOf(known?.filter((other) => earlier.some((each) => each.alias === other.alias)) ?? []);
  }, [known, draft, index]);
  const tableNames = useMemo(() => tables?.map(({ id, engine }) => ({ label: id, detail: engine })), [tables]);
  const bodyProblem = bodyError ? undefined : proposing.error?.message;
  const problem = bodyProblem ?? (isProposing ? undefined : joinProblem) ?? apply.error?.message;

  return (
    <Dialog
      open
      wide
      onOpenChange={() => {
        // A stray Escape or click must not cost a SELECT.
        if (texts.sql === (original?.sql ?? '') || window.confirm('Discard the SELECT that you wrote?')) onClose();
      }}
      title={
        isNew ? (isJoin ? `Add a join${from ? ` to ${from}` : ''}` : 'Start from a SELECT') : `Edit ${rename.from}`
      }
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="primary"
            busy={apply.isPending || isProposing}
            disabledReason={bodyError ?? aliasError ?? (bodyProblem ? 'It cannot be read as it is.' : keyError)}
            onClick={() => apply.mutate()}
          >
            {isNew ? 'Add to dataset' : 'Apply'}
          </Button>
        </>
      }
    >
      <div className="grid gap-3 sm:grid-cols-[1fr_11rem]">
        <Fieldset label="Rows from">
          <div className="flex gap-2">
            <Segmented label="Rows from" value={kind} onChange={setKind} options={KINDS} />
            {kind === 'table' && (
              <>
                <Input
                  aria-label="Table name"
                  placeholder="database.table"
                  autoComplete="off"
                  spellCheck={false}
                  list={listId}
                  value={texts.table}
                  onChange={(event) => setTexts({ ...texts, table: event.target.value })}
                />
                <datalist id={listId}>
                  {tables?.map(({ id }) => (
                    <option key={id} value={id} />
                  ))}
                </datalist>
              </>
            )}
          </div>
        </Fieldset>
        <Field
          label="Alias"
          error={aliasError}
          hint={rename.from !== alias && !isNew && `Fields and keys that use ${rename.from} will use ${alias}.`}
        >
          <Input
            value={alias}
            maxLength={200}
            spellCheck={false}
            onChange={(event) => setTypedAlias(event.target.value)}
          />
        </Field>
      </div>
      {kind === 'sql' && (
        <SqlEditor
          multiline
          label="SELECT"
          placeholder="SELECT id, name FROM database.table"
          invalid={Boolean(bodyProblem)}
          completions={tableNames}
          value={texts.sql}
          onChange={(sql) => setTexts({ ...texts, sql })}
        />
      )}
      {isJoin && (
        <>
          <Fieldset label="Join">
            <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
              <Segmented label="Join type" value={type} onChange={setType} options={JOIN_TYPES} />
              <span className="text-xs text-muted">{JOIN_HINTS[type]}</span>
            </div>
          </Fieldset>
          <KeyRows
            value={on}
            onChange={(next) => setKeys({ on: next, alias: keys?.alias ?? question?.node.alias ?? alias })}
            proposed={proposal?.keys ?? []}
            earlierColumns={earlierColumns}
            ownColumns={ownColumns}
          />
        </>
      )}
      {problem && (
        <Notice tone="bad">
          <Remedy text={problem} />
        </Notice>
      )}
      {proposing.isLoading && <SkeletonRows rows={2} className="p-0" />}
      <OfferList
        offers={offers}
        isPicked={isPicked}
        onPick={(chosen, picked) => setPicks(new Map([...picks, ...chosen.map(({ key }) => [key, picked] as const)]))}
      />
    </Dialog>
  );
}

/** What the warehouse has against the join at `index`, as its keys are typed. */
function useJoinProblem(draft: Draft | null, index: number, rename: { from: string; to: string }): string | undefined {
  const [asked, isChanging] = useDebounced(draft && { draft: { ...draft, dimensions: [], measures: [] }, rename });
  const check = useQuery({
    queryKey: [...api.datasets.check.key(), asked],
    queryFn: asked
      ? async ({ signal }) =>
          client.datasets.check(askable(await withAliasRenamed(asked.draft, asked.rename)), { signal })
      : skipToken,
    ...ON_DEMAND,
  });
  const alias = draft?.joins[index - 1]?.alias;
  return isChanging ? undefined : check.data?.problems.find(({ node }) => node === alias)?.message;
}
