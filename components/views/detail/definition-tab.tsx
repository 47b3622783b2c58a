'use client';

import { diffWordsWithSpace } from 'diff';
import { useMemo, type ReactNode } from 'react';
import { RelativeTime } from '@/components/format/relative-time';
import { Card } from '@/components/ui/card';
import { Facts } from '@/components/ui/facts';
import { SqlBlock } from '@/components/ui/sql-block';
import type { ViewDetail } from '@/lib/api/contract/views';
import { kindLook } from '../kinds';
import { describeTarget } from './describe-target';

export function DefinitionTab({ view }: { view: ViewDetail }): ReactNode {
  return (
    <>
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,2fr)_minmax(0,1fr)]">
        <Card title="Current definition" description="Secrets in it are masked">
          <SqlBlock sql={view.definition} label="definition" className="max-h-160" />
        </Card>
        <Card title="Properties">
          <Facts
            facts={{
              Kind: kindLook(view).meaning,
              Target: describeTarget(view),
              Engine: view.targetEngine,
              Schedule: view.schedule,
              Mode: view.append ? 'Each refresh appends its rows' : null,
              'Depends on': view.dependsOn.join(', ') || null,
              ...view.async?.properties,
            }}
          />
        </Card>
      </div>
      <Card title="Versions" description="As Viewkeeper has seen them, each against the one before" flush>
        <ol className="divide-y">
          {view.definitions.map(({ definition, seenAt }, index) => {
            const before = view.definitions[index + 1];
            return (
              <li key={seenAt} className="flex flex-col gap-2 px-4 py-3">
                <p className="text-muted">
                  <span className="font-medium text-fg">Version {view.definitions.length - index}</span>
                  {index === 0 && ' (current)'}, first seen <RelativeTime at={seenAt} />
                  {view.definitions.length === 1 && '. It has not changed since.'}
                </p>
                {before && <Difference before={before.definition} after={definition} />}
              </li>
            );
          })}
        </ol>
      </Card>
    </>
  );
}

function Difference({ before, after }: { before: string; after: string }): ReactNode {
  const changes = useMemo(() => diffWordsWithSpace(before, after), [before, after]);
  return (
    <pre className="rounded-md border bg-canvas px-3 py-2 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap text-muted [font-variant-ligatures:none]">
      {changes.map(({ value, added, removed }, index) => {
        if (added)
          return (
            <ins key={index} className="bg-good-soft text-good underline-offset-3">
              {value}
            </ins>
          );
        if (removed)
          return (
            <del key={index} className="bg-bad-soft text-bad">
              {value}
            </del>
          );
        return value;
      })}
    </pre>
  );
}
