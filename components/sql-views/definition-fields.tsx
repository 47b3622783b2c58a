'use client';

import { useMemo, type ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { useTables } from '@/components/datasets/use-tables';
import { Fieldset } from '@/components/ui/fieldset';
import { SqlEditor, type Mark } from '@/components/ui/sql-editor';
import type { Draft, KeyName } from './draft';
import type { Check } from './use-check';

const EXAMPLE = 'SELECT toDate(at) AS day, shop, sum(cents) AS cents\nFROM db.sales\nGROUP BY day, shop';

const KEYS: Record<KeyName, { label: string; hint: string }> = {
  partitionBy: { label: 'Partition key', hint: 'The unit that is rebuilt.' },
  orderBy: { label: 'Sort key', hint: 'What readers filter by.' },
};

interface FieldsProps {
  draft: Draft;
  check: Check;
  onChange: (part: Partial<Draft>) => void;
}

function useMarking({ problems }: Check, field: 'sql' | KeyName): { marks: Mark[]; invalid: boolean } {
  return useMemo(() => {
    const own = problems.filter((problem) => problem.field === field);
    return {
      marks: own.flatMap(({ place, tone, message }) => (place ? [{ ...place, tone, message }] : [])),
      invalid: own.some(({ tone }) => tone === 'bad'),
    };
  }, [problems, field]);
}

/** The SELECT and its keys, with the check's remarks underlined. */
export function DefinitionFields(props: FieldsProps): ReactNode {
  const { draft, check, onChange } = props;
  const tables = useTables(useConnection().id, check.denial === null).data;
  const completions = useMemo(() => tables?.map(({ id, engine }) => ({ label: id, detail: engine })), [tables]);
  return (
    <>
      <Fieldset label="SELECT" hint="Name tables with their database. Ctrl+Space lists them.">
        <SqlEditor
          label="SELECT"
          multiline
          tall
          placeholder={EXAMPLE}
          value={draft.sql}
          completions={completions}
          onChange={(sql) => onChange({ sql })}
          {...useMarking(check, 'sql')}
        />
      </Fieldset>
      <div className="grid gap-3 sm:grid-cols-2">
        <KeyField name="partitionBy" {...props} />
        <KeyField name="orderBy" {...props} />
      </div>
    </>
  );
}

function KeyField({ name, draft, check, onChange }: FieldsProps & { name: KeyName }): ReactNode {
  const { label, hint } = KEYS[name];
  const typed = draft[name];
  const marking = useMarking(check, name);
  // A key that is refused leaves the check without a proposal to take.
  const reset = marking.invalid && typed !== null && (
    <button type="button" className="link" onClick={() => onChange({ [name]: null })}>
      Use the proposed {label.toLowerCase()}
    </button>
  );
  return (
    <Fieldset label={label} hint={reset || (typed === null ? `${hint} The check proposes it.` : hint)}>
      <SqlEditor
        label={label}
        value={typed ?? check.report?.proposed[name] ?? ''}
        placeholder={typed === null && !check.report ? 'Proposed by the check' : 'None'}
        onChange={(text) => onChange({ [name]: text })}
        {...marking}
      />
    </Fieldset>
  );
}
