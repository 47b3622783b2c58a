'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Compass, Zap } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { AnswerCard } from '@/components/charts/answer-card';
import { chartHref, configuratorHref, editChartHref } from '@/components/charts/hrefs';
import { useAnswer } from '@/components/charts/use-answer';
import { RequestButton } from '@/components/requests/request-button';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { Notice } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import { ROLLUP_SQL_PURPOSE, ROLLUP_SQL_TITLE, RollupSql } from './rollup-sql';

export function SavedImport({ name, onAnother }: { name: string; onAnother: () => void }): ReactNode {
  const chart = useQuery(api.charts.get.queryOptions({ input: { name } }));
  const query = chart.data?.query;
  const dataset = useQuery(api.datasets.get.queryOptions({ input: query ? { name: query.dataset } : skipToken }));
  const answer = useAnswer(query ?? null, name);
  const rollupDenial = useRoleDenial(contract.rollups.save);
  const isServed = Boolean(answer.data?.route.rollup);
  return (
    <QueryState query={chart}>
      {(saved) => {
        const materialize = configuratorHref({ connection: saved.connection, charts: [name] });
        const heading = (
          <Link href={chartHref(name)} className="hover:underline">
            {saved.title}
          </Link>
        );
        return (
          <>
            <Notice tone="good">The chart is saved.</Notice>
            <div className="flex flex-wrap gap-2">
              {rollupDenial ? (
                <RequestButton target={{ kind: 'chart', name, title: saved.title }} primary={!isServed} />
              ) : (
                <ButtonLink href={materialize} variant={isServed ? 'secondary' : 'primary'} icon={Zap}>
                  Build a rollup for it
                </ButtonLink>
              )}
              <ButtonLink href={editChartHref(name)} icon={Compass}>
                Open in Explore
              </ButtonLink>
              <Button variant="ghost" onClick={onAnother}>
                Import another
              </Button>
            </div>
            <QueryState query={dataset}>
              {(fields) => (
                <AnswerCard heading={heading} chart={saved} saved={saved} dataset={fields} answer={answer} />
              )}
            </QueryState>
            <Card title={ROLLUP_SQL_TITLE} description={ROLLUP_SQL_PURPOSE}>
              <RollupSql query={saved.query} columns={saved.columns} />
            </Card>
          </>
        );
      }}
    </QueryState>
  );
}
