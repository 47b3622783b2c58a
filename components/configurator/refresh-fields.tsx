import type { ReactNode } from 'react';
import { formatSeconds } from '@/components/format/numbers';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import type { Rollup } from '@/lib/rollups/schema';

type Refresh = Rollup['refresh'];

const INTERVALS = [60, 300, 900, 3600, 6 * 3600, 86_400];

export function describeRefresh({ mode, everySeconds, cron }: Refresh): string {
  if (mode === 'onChange') return 'When the source changes';
  if (mode === 'manual') return 'Only on request';
  return cron === undefined ? `Every ${formatSeconds(everySeconds)}` : 'On a cron schedule';
}

export function RefreshFields({
  value,
  onChange,
}: {
  value: Refresh;
  onChange: (refresh: Refresh) => void;
}): ReactNode {
  const intervals =
    value.everySeconds === undefined || INTERVALS.includes(value.everySeconds)
      ? INTERVALS
      : [value.everySeconds, ...INTERVALS];
  const choices: Refresh[] = [
    { mode: 'onChange' },
    ...intervals.map((everySeconds) => ({ mode: 'schedule' as const, everySeconds })),
    { mode: 'schedule', cron: '0 * * * *' },
    { mode: 'manual' },
  ];
  return (
    <>
      <Field
        label="Refresh"
        hint={value.mode !== 'onChange' && 'Between refreshes, charts read what has changed from the source.'}
      >
        <Select
          value={describeRefresh(value)}
          onChange={({ target }) => onChange(choices[target.selectedIndex] ?? value)}
        >
          {choices.map(describeRefresh).map((label, index) => (
            <option key={index}>{label}</option>
          ))}
        </Select>
      </Field>
      {value.cron !== undefined && (
        <Field label="Cron expression" hint="Minute, hour, day, month and weekday, in UTC.">
          <Input
            className="font-mono"
            value={value.cron}
            onChange={({ target }) => onChange({ mode: 'schedule', cron: target.value })}
          />
        </Field>
      )}
    </>
  );
}
