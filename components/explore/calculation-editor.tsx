import type { ReactNode } from 'react';
import { CALCULATION_LABELS } from '@/components/charts/chart-types';
import { FieldOptions } from '@/components/charts/edit/field-picker';
import { ListEditor } from '@/components/charts/edit/list-editor';
import { Select } from '@/components/ui/input';
import { CALCULATIONS, looksBack, PERIODS, type Calculation, type Query } from '@/lib/datasets/query-schema';
import type { Field } from '@/lib/datasets/schema';

interface CalculationEditorProps {
  query: Query;
  fields: Field[];
  onChange: (calculations: Calculation[]) => void;
}

export function CalculationEditor({ query, fields, onChange }: CalculationEditorProps): ReactNode {
  const { time, measures, calculations = [] } = query;
  const hasPast = Boolean(time?.grain ?? time?.last ?? (time?.from && time.to));
  const offered: Calculation['op'][] = hasPast ? ['previous', 'runningTotal', 'share'] : ['share', 'runningTotal'];
  const next = offered
    .flatMap((op) => measures.map((field) => ({ field, op })))
    .find(({ field, op }) => !calculations.some((other) => other.field === field && other.op === op));

  return (
    <ListEditor<Calculation>
      label="Calculations"
      noun="Calculation"
      value={calculations}
      onChange={onChange}
      next={next ?? 'Pick a measure to calculate from.'}
    >
      {(calculation, change) => ({
        controls: (
          <>
            <Select
              aria-label="Measure"
              value={calculation.field}
              onChange={({ target }) => change({ ...calculation, field: target.value })}
            >
              <FieldOptions fields={fields.filter(({ name }) => measures.includes(name))} chosen={calculation.field} />
            </Select>
            <Select
              aria-label="Calculate"
              value={calculation.op}
              onChange={({ target }) => {
                const op = target.value as Calculation['op'];
                change({ field: calculation.field, op, period: looksBack({ op }) ? calculation.period : undefined });
              }}
            >
              {CALCULATIONS.map((op) => (
                <option key={op} value={op}>
                  {CALCULATION_LABELS[op]}
                </option>
              ))}
            </Select>
          </>
        ),
        below: looksBack(calculation) && (
          <Select
            aria-label="Compare with"
            value={calculation.period ?? ''}
            onChange={({ target }) => change({ ...calculation, period: PERIODS.find((one) => one === target.value) })}
          >
            <option value="">The period just before</option>
            {PERIODS.map((period) => (
              <option key={period} value={period}>
                A {period} earlier
              </option>
            ))}
          </Select>
        ),
      })}
    </ListEditor>
  );
}
