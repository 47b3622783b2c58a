'use client';

import { useMutation } from '@tanstack/react-query';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { RequestButton } from '@/components/requests/request-button';
import { ClosedCard } from '@/components/shell/closed-card';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Input } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { SqlEditor } from '@/components/ui/sql-editor';
import { Notice } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { contract } from '@/lib/api/contract/contract';
import type { LoggedQuery } from '@/lib/charts/import/schema';
import { NEEDS_ENGINEER } from '@/lib/requests/schema';
import { CostlyQueries } from './costly-queries';
import { FindingList } from './finding-list';
import { PlanReview } from './plan-review';
import { SavedImport } from './saved-import';

const TABS = [
  { value: 'paste', label: 'Paste a SELECT' },
  { value: 'log', label: 'Costliest queries' },
] as const;

// The SQL stays out of the address, since its literals can be personal data.
const PARAMS = { tab: parseAsStringLiteral(['paste', 'log']).withDefault('paste'), chart: parseAsString };

const BLANK: LoggedQuery = { sql: '', database: '' };

export function ImportPage(): ReactNode {
  const { id } = useConnection();
  const denial = useRoleDenial(contract.imports.plan);
  return (
    <>
      <PageHeader
        title="Import a SELECT"
        description="Turn a query from Grafana, Metabase or the query log into a chart that a rollup can answer."
      />
      {denial ? <ClosedCard action="import a SELECT" reason={denial} /> : <Importer connection={id} />}
    </>
  );
}

function Importer({ connection }: { connection: string }): ReactNode {
  const [{ tab, chart }, setParams] = useQueryStates(PARAMS);
  const [draft, setDraft] = useState(BLANK);
  const reading = useMutation(api.imports.plan.mutationOptions());
  const read = ({ sql, database }: LoggedQuery, newDataset = false): void =>
    reading.mutate({ connection, sql, database: database.trim() || undefined, newDataset });
  // A result describes one text on one connection.
  const { variables: asked } = reading;
  const isCurrent =
    asked?.connection === connection && asked.sql === draft.sql && (asked.database ?? '') === draft.database.trim();
  const result = isCurrent ? reading.data : undefined;
  const faults = result?.problems.filter(({ code }) => code !== NEEDS_ENGINEER) ?? [];
  const request = { kind: 'sql', connection, sql: draft.sql, database: asked?.database } as const;

  if (chart !== null) return <SavedImport name={chart} onAnother={() => void setParams({ chart: null })} />;
  return (
    <Tabs
      label="Where the SELECT comes from"
      value={tab}
      onChange={(next) => void setParams({ tab: next })}
      tabs={TABS}
    >
      {tab === 'log' ? (
        <CostlyQueries
          connection={connection}
          onPick={(query) => {
            setDraft(query);
            read(query);
            void setParams({ tab: 'paste' });
          }}
        />
      ) : (
        <>
          <SqlEditor
            multiline
            label="SELECT to import"
            placeholder="SELECT $__timeInterval(time) AS time, count() FROM shop.events WHERE $__timeFilter(time) GROUP BY time"
            value={draft.sql}
            invalid={faults.length > 0}
            onChange={(sql) => setDraft((current) => ({ ...current, sql }))}
          />
          <form
            className="flex flex-wrap items-center justify-between gap-3"
            onSubmit={(event) => {
              event.preventDefault();
              read(draft);
            }}
          >
            <Button
              type="submit"
              variant={result && faults.length === 0 ? 'secondary' : 'primary'}
              busy={reading.isPending}
              disabled={draft.sql.trim() === ''}
            >
              Read the SELECT
            </Button>
            <label className="flex items-center gap-2 text-xs whitespace-nowrap text-muted">
              Default database
              <Input
                value={draft.database}
                placeholder="The user's own"
                maxLength={200}
                className="w-36"
                onChange={(event) => setDraft({ ...draft, database: event.target.value })}
              />
            </label>
          </form>
          {isCurrent && reading.error && <Notice tone="bad">{reading.error.message}</Notice>}
          {result && !result.plan && faults.length === 0 && (
            <Card
              title="This needs an engineer"
              description="A request hands them the SELECT with a proposed dataset. You get SQL to paste back."
              actions={<RequestButton primary target={{ ...request, title: '' }} />}
            >
              <FindingList label="What is missing" tone="info" findings={result.problems} sql={draft.sql} />
            </Card>
          )}
          {faults.length > 0 && (
            <div role="alert">
              <Card title="This cannot be imported as it is">
                <FindingList label="Problems" tone="bad" findings={faults} sql={draft.sql} />
              </Card>
            </div>
          )}
          {result?.plan && (
            <PlanReview
              {...result}
              plan={result.plan}
              sql={draft.sql}
              request={<RequestButton target={{ ...request, title: result.plan.chart.title }} />}
              onNewDataset={() => read(draft, true)}
              onSaved={(name) => {
                void setParams({ chart: name }, { history: 'push' });
                reading.reset();
              }}
            />
          )}
        </>
      )}
    </Tabs>
  );
}
