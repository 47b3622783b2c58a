'use client';

import { Plus, X } from 'lucide-react';
import { useId, type ComponentProps, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { Input, Select } from '@/components/ui/input';
import {
  AGGREGATES,
  EPOCH_UNITS,
  FORMATS,
  type Aggregate,
  type Dimension,
  type EpochUnit,
  type Measure,
} from '@/lib/datasets/schema';
import { withAggregate, type DraftField } from './draft';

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
}

export function DimensionRows(props: RowsProps<Dimension>): ReactNode {
  return (
    <FieldRows
      {...props}
      noun="dimension"
      title="Dimensions"
      description="What charts group and filter by"
      blank={{ sql: '' }}
      headings={['SQL', 'Read as', 'Type']}
      grid="lg:grid-cols-[3fr_3fr_7fr_3fr_3fr_1.75rem]"
    >
      {(field, change, { problem, type }) => (
        <>
          <Text
            code
            aria-label="SQL"
            aria-invalid={Boolean(problem)}
            className="max-lg:col-span-2"
            value={field.sql}
            onText={(sql = '') => change({ ...field, sql })}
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
          <span title={type} className="truncate pl-1 font-mono text-xs text-muted">
            {type}
          </span>
        </>
      )}
    </FieldRows>
  );
}

export function MeasureRows(props: RowsProps<Measure>): ReactNode {
  return (
    <FieldRows
      {...props}
      noun="measure"
      title="Measures"
      description="What charts compute. A formula combines other measures by name."
      blank={{ agg: 'sum' }}
      headings={['Aggregate', 'SQL or formula', 'Only where', 'Format', 'Unit']}
      grid="lg:grid-cols-[6fr_6fr_4.5fr_7.5fr_7.5fr_4.5fr_2.5fr_1.75rem]"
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
              <div className="flex min-w-0 gap-1.5">
                <Text
                  code
                  aria-label="SQL"
                  aria-invalid={Boolean(problem)}
                  placeholder={field.agg === 'count' ? 'All rows' : undefined}
                  value={field.sql}
                  onText={(sql) => change({ ...field, sql })}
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
              <Text
                code
                aria-label="Only where"
                className="max-lg:col-span-2"
                value={field.where}
                onText={(where) => change({ ...field, where })}
              />
            </>
          ) : (
            <Text
              code
              aria-label="Formula"
              aria-invalid={Boolean(problem)}
              className="lg:col-span-2"
              value={field.formula}
              onText={(formula) => change({ ...field, formula })}
            />
          )}
          <Select
            aria-label="Format"
            className="*:capitalize"
            value={field.format ?? 'number'}
            onChange={({ target }) => change({ ...field, format: FORMATS.find((format) => format === target.value) })}
          >
            {FORMATS.map((format) => (
              <option key={format}>{format}</option>
            ))}
          </Select>
          <Text aria-label="Unit" maxLength={20} value={field.unit} onText={(unit) => change({ ...field, unit })} />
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
  children: (
    field: DraftField<Definition>,
    change: (field: DraftField<Definition>) => void,
    verdict: ReturnType<Verdicts>,
  ) => ReactNode;
}

function FieldRows<Definition extends { label?: string }>(props: FieldRowsProps<Definition>): ReactNode {
  const { value, onChange, nextId, verdicts, noun, title, description, blank, headings, grid, children } = props;
  const problemId = useId();
  return (
    <Card title={title} description={description} className="lg:col-span-2">
      <div className="flex flex-col gap-5 lg:gap-1.5">
        <div aria-hidden className={cn('hidden gap-1.5 text-xs font-medium text-muted *:min-w-0 lg:grid', grid)}>
          {['Name', 'Label', ...headings].map((heading) => (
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
              className={cn('relative grid grid-cols-2 items-center gap-1.5 *:min-w-0 max-lg:pr-8', grid)}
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
              <Button
                variant="ghost"
                size="sm"
                icon={X}
                aria-label={`Remove ${name}`}
                className="top-0.5 right-0 max-lg:absolute"
                onClick={() => onChange(value.toSpliced(index, 1))}
              />
              {verdict.problem && (
                <p id={`${problemId}-${field.id}`} className="col-span-full pb-1 text-xs wrap-anywhere text-bad">
                  {verdict.problem}
                </p>
              )}
            </div>
          );
        })}
        <Button
          size="sm"
          icon={Plus}
          className="mt-1 self-start"
          onClick={() => onChange([...value, { ...blank, id: nextId, name: '' }])}
        >
          Add {noun}
        </Button>
      </div>
    </Card>
  );
}

interface TextProps extends ComponentProps<'input'> {
  code?: boolean;
  value: string | undefined;
  /** Undefined once emptied, as the API takes no empty text. */
  onText: (text: string | undefined) => void;
}

/** Its name shows as a placeholder only on narrow screens, where there are no headings. */
function Text({ code, value = '', onText, className, placeholder, ...rest }: TextProps): ReactNode {
  return (
    <Input
      {...rest}
      value={value}
      spellCheck={false}
      placeholder={placeholder ?? rest['aria-label']}
      onChange={({ target }) => onText(target.value || undefined)}
      className={cn(
        code && 'font-mono text-xs [font-variant-ligatures:none]',
        !placeholder && 'lg:placeholder:text-transparent',
        className,
      )}
    />
  );
}
