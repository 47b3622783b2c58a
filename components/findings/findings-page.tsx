'use client';

import { CircleCheck } from 'lucide-react';
import { parseAsBoolean, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { formatNumber } from '@/components/format/numbers';
import { NoViews, ScanButton, ScanNotices } from '@/components/shell/scan-state';
import { Card } from '@/components/ui/card';
import { Checkbox } from '@/components/ui/checkbox';
import { FilterBar, FilterSelect, NoMatch } from '@/components/ui/filter-bar';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { matchesSearch } from '@/components/ui/search';
import { EmptyState } from '@/components/ui/states';
import { useAllViews } from '@/components/views/queries';
import { unique } from '@/lib/core/collections';
import { SEVERITIES, type ListedFinding } from '@/lib/doctor/lint/schema';
import { useFindings } from './queries';
import { SEVERITY_LOOKS } from './severity';
import { SeverityCard } from './severity-card';

const PARAMETERS = {
  search: parseAsString.withDefault(''),
  severity: parseAsStringLiteral(SEVERITIES),
  code: parseAsString,
  dismissed: parseAsBoolean.withDefault(false),
};

export function FindingsPage(): ReactNode {
  const listed = useAllViews(useConnection().id);
  const found = useFindings();
  return (
    <>
      <PageHeader
        title="Findings"
        description="What is wrong or slow in the views' definitions, checked at every scan."
        actions={<ScanButton />}
      />
      <ScanNotices />
      <QueryState query={listed}>
        {({ views, scan }) =>
          views.length === 0 ? (
            <NoViews scan={scan} />
          ) : (
            <QueryState query={found}>
              {({ findings }) => <Browser findings={findings} views={new Set(views.map(({ id }) => id))} />}
            </QueryState>
          )
        }
      </QueryState>
    </>
  );
}

function Browser({ findings, views }: { findings: ListedFinding[]; views: ReadonlySet<string> }): ReactNode {
  const [{ search, severity, code, dismissed }, set] = useQueryStates(PARAMETERS);
  const dismissedCount = findings.filter(({ dismissal }) => dismissal !== null).length;
  const shown = findings.filter(({ dismissal }) => (dismissal !== null) === dismissed);
  const matching = shown.filter(
    (finding) =>
      (severity === null || finding.severity === severity) &&
      (code === null || finding.code === code) &&
      matchesSearch(search, [finding.view, finding.code, finding.message]),
  );
  const codes = unique([...shown.map((finding) => finding.code), ...(code ? [code] : [])]).sort();

  return (
    <>
      <FilterBar
        noun={dismissed ? 'dismissed finding' : 'finding'}
        search={{
          label: 'Search findings',
          placeholder: 'Search by view, rule or words',
          value: search,
          onChange: (next) => void set({ search: next }),
        }}
        matching={matching.length}
        total={shown.length}
      >
        <FilterSelect
          label="Severity"
          value={severity}
          options={SEVERITIES}
          labelOf={(each) => `${SEVERITY_LOOKS[each].label}s`}
          onChange={(next) => void set({ severity: next })}
        />
        <FilterSelect label="Rule" value={code} options={codes} onChange={(next) => void set({ code: next })} />
        <Checkbox
          label={`Dismissed (${formatNumber(dismissedCount)})`}
          checked={dismissed}
          onCheckedChange={(next) => void set({ dismissed: next })}
          className="ml-1"
        />
      </FilterBar>
      {shown.length === 0 && (
        <Card className="py-14">
          <EmptyState icon={CircleCheck} title={dismissed ? 'No finding is dismissed' : 'No open findings'}>
            {!dismissed && 'Only verifying a view, on its page, shows whether its rows are right.'}
          </EmptyState>
        </Card>
      )}
      {shown.length > 0 && matching.length === 0 && (
        <Card>
          <NoMatch noun="finding" onClear={() => void set({ search: null, severity: null, code: null })} />
        </Card>
      )}
      {SEVERITIES.map((each) => (
        <SeverityCard
          key={each}
          severity={each}
          findings={matching.filter((finding) => finding.severity === each)}
          views={views}
        />
      ))}
    </>
  );
}
