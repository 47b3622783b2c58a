'use client';

import { Plus, X } from 'lucide-react';
import { useId, useRef, type ComponentProps, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { Input, Select } from '@/components/ui/input';
import type { Completion } from '@/components/ui/sql-editor';
import {
  AGGREGATES,
  EPOCH_UNITS,
  type Aggregate,
  type Dimension,
  type EpochUnit,
  type Measure,
} from '@/lib/datasets/schema';
import { withAggregate, type DraftField } from './draft';
import { FieldSql } from './field-sql';
import { MeasureFormat } from './measure-format';

export type Verdicts = (field: { id: number; name: string }) => { problem?: string; type?: string };

const AGGREGATE_LABELS: Record<Aggregate, string> = {
  count: 'Count',
  sum: 'Sum',
  min: 'Minimum',
  max: 'Maximum',
  avg: 'Average',
  countDistinct: 'Distinct',
  approxDistinct: 'Distinct, approximate',
  quantile: 'Quantile',
};
const EPOCH_LABELS: Record<EpochUnit, string> = {
  s: 'Epoch seconds',
  ms: 'Epoch milliseconds',
  us: 'Epoch microseconds',
  ns: 'Epoch nanoseconds',
};

interface RowsProps<Definition> {
  value: DraftField<Definition>[];
  onChange: (fields: DraftField<Definition>[]) => void;
  nextId: number;
  verdicts: Verdicts;
  columns: readonly Completion[];
  readOnly: boolean;
}

export function DimensionRows(props: RowsProps<Dimension>): ReactNode {
  return (
    <FieldRows
      {...props}
      noun="dimension"
      title="Dimensions"
      description="What charts group and filter by"
      blank={{ sql: '' }}
      headings={['SQL', 'Read as']}
      grid="lg:grid-cols-[4fr_4fr_9fr_4.2fr_6.8fr_1.75rem]"
    >
      {(field, change, { problem }) => (
        <>
          <FieldSql
            label="SQL"
            invalid={Boolean(problem)}
            readOnly={props.readOnly}
            completions={props.columns}
            className="max-lg:col-span-2"
            value={field.sql}
            onChange={(sql) => change({ ...field, sql })}
          />
          <Select
            aria-label="Read as"
            value={field.epoch ?? ''}
            onChange={({ target }) => change({ ...field, epoch: EPOCH_UNITS.find((unit) => unit === target.value) })}
          >
            <option value="">As it is</option>
            {EPOCH_UNITS.map((unit) => (
              <option key={unit} value={unit}>
                {EPOCH_LABELS[unit]}
              </option>
            ))}
          </Select>
        </>
      )}
    </FieldRows>
  );
}

export function MeasureRows(props: RowsProps<Measure> & { measures: readonly Completion[] }): ReactNode {
  const { columns, measures, readOnly } = props;
  return (
    <FieldRows
      {...props}
      noun="measure"
      title="Measures"
      description="What charts compute. A formula combines other measures by name."
      blank={{ agg: 'sum' }}
      headings={['Aggregate', 'SQL or formula', 'Only where']}
      actions={(field, change) => <MeasureFormat measure={field} onChange={change} />}
      grid="lg:grid-cols-[4fr_4fr_3.4fr_5.8fr_5.6fr_4fr_3.75rem]"
    >
      {(field, change, { problem }) => (
        <>
          <Select
            aria-label="Aggregate"
            value={field.agg ?? ''}
            onChange={({ target }) =>
              change(
                withAggregate(
                  field,
                  AGGREGATES.find((agg) => agg === target.value),
                ),
              )
            }
          >
            {AGGREGATES.map((agg) => (
              <option key={agg} value={agg}>
                {AGGREGATE_LABELS[agg]}
              </option>
            ))}
            <option value="">Formula</option>
          </Select>
          {field.agg ? (
            <>
              <div className="flex min-w-0 items-start gap-1.5">
                <FieldSql
                  label="SQL"
                  invalid={Boolean(problem)}
                  readOnly={readOnly}
                  completions={columns}
                  placeholder={field.agg === 'count' ? 'All rows' : undefined}
                  className="flex-1"
                  value={field.sql ?? ''}
                  onChange={(sql) => change({ ...field, sql: sql || undefined })}
                />
                {field.agg === 'quantile' && (
                  <Input
                    type="number"
                    aria-label="Level"
                    min={0}
                    max={1}
                    step={0.01}
                    className="w-18 shrink-0"
                    value={field.level ?? ''}
                    onChange={({ target }) =>
                      change({ ...field, level: target.value === '' ? undefined : target.valueAsNumber })
                    }
                  />
                )}
              </div>
              <FieldSql
                label="Only where"
                invalid={Boolean(problem && field.where)}
                readOnly={readOnly}
                completions={columns}
                className="max-lg:col-span-2"
                value={field.where ?? ''}
                onChange={(where) => change({ ...field, where: where || undefined })}
              />
            </>
          ) : (
            <FieldSql
              label="Formula"
              invalid={Boolean(problem)}
              readOnly={readOnly}
              completions={measures}
              className="lg:col-span-2"
              value={field.formula ?? ''}
              onChange={(formula) => change({ ...field, formula: formula || undefined })}
            />
          )}
        </>
      )}
    </FieldRows>
  );
}

interface FieldRowsProps<Definition> extends RowsProps<Definition> {
  noun: string;
  title: string;
  description: string;
  blank: Definition;
  /** Those after the name and the label. */
  headings: string[];
  grid: string;
  actions?: (field: DraftField<Definition>, change: (field: DraftField<Definition>) => void) => ReactNode;
  children: (
    field: DraftField<Definition>,
    change: (field: DraftField<Definition>) => void,
    verdict: ReturnType<Verdicts>,
  ) => ReactNode;
}

function FieldRows<Definition extends { label?: string }>(props: FieldRowsProps<Definition>): ReactNode {
  const { value, onChange, nextId, verdicts, noun, title, description, blank, headings, grid, children } = props;
  const problemId = useId();
  const adder = useRef<HTMLButtonElement>(null);
  return (
    <Card title={title} description={description}>
      <fieldset disabled={props.readOnly} className="flex min-w-0 flex-col gap-5 lg:gap-1.5">
        <div aria-hidden className={cn('hidden gap-1.5 text-xs font-medium text-muted *:min-w-0 lg:grid', grid)}>
          {['Name', 'Label', ...headings, 'Type'].map((heading) => (
            <span key={heading}>{heading}</span>
          ))}
        </div>
        {value.map((field, index) => {
          const change = (next: DraftField<Definition>): void => onChange(value.with(index, next));
          const verdict = verdicts(field);
          const name = field.name || `new ${noun}`;
          return (
            <div
              key={field.id}
              role="group"
              aria-label={name}
              aria-describedby={verdict.problem && `${problemId}-${field.id}`}
              className={cn('relative grid grid-cols-2 items-start gap-1.5 *:min-w-0 max-lg:pr-8', grid)}
            >
              <Text
                aria-label="Name"
                autoFocus={field.name === ''}
                maxLength={200}
                value={field.name}
                onText={(text = '') => change({ ...field, name: text })}
              />
              <Text
                aria-label="Label"
                placeholder={field.name || undefined}
                maxLength={200}
                value={field.label}
                onText={(label) => change({ ...field, label })}
              />
              {children(field, change, verdict)}
              <span
                title={verdict.type}
                className="truncate pl-1 font-mono text-xs leading-8 text-muted empty:max-lg:hidden"
              >
                {verdict.type}
              </span>
              <div className="top-0 right-0 flex justify-end pt-0.5 max-lg:absolute max-lg:flex-col-reverse max-lg:gap-2.5">
                {props.actions?.(field, change)}
                <Button
                  variant="ghost"
                  size="sm"
                  icon={X}
                  disabled={props.readOnly}
                  aria-label={`Remove ${name}`}
                  onClick={() => {
                    onChange(value.toSpliced(index, 1));
                    adder.current?.focus({ preventScroll: true });
                  }}
                />
              </div>
              {verdict.problem && (
                <p id={`${problemId}-${field.id}`} className="col-span-full pb-1 text-xs wrap-anywhere text-bad">
                  {verdict.problem}
                </p>
              )}
            </div>
          );
        })}
        <Button
          ref={adder}
          disabled={props.readOnly}
          size="sm"
          icon={Plus}
          className="mt-1 self-start"
          onClick={() => onChange([...value, { ...blank, id: nextId, name: '' }])}
        >
          Add {noun}
        </Button>
      </fieldset>
    </Card>
  );
}

interface TextProps extends ComponentProps<'input'> {
  value: string | undefined;
  /** Undefined once emptied, as the API takes no empty text. */
  onText: (text: string | undefined) => void;
}

/** Its name shows as a placeholder only on narrow screens, where there are no headings. */
function Text({ value = '', onText, className, placeholder, ...rest }: TextProps): ReactNode {
  return (
    <Input
      {...rest}
      value={value}
      spellCheck={false}
      placeholder={placeholder ?? rest['aria-label']}
      onChange={({ target }) => onText(target.value || undefined)}
      className={cn(!placeholder && 'lg:placeholder:text-transparent', className)}
    />
  );
}
