import { formatCount, formatNumber, formatShare } from '@/components/format/numbers';
import type { JoinReport } from '@/lib/datasets/schema';

interface Effect {
  isWarning: boolean;
  text: string;
}

/** What a join does to the numbers, in sentences. */
export function effectsOf({ type, key, matches }: JoinReport): Effect[] {
  const effects: Effect[] = [];
  const say = (isWarning: boolean, text: string): void => void effects.push({ isWarning, text });
  if (key.state === 'unique') say(false, 'Each row finds at most one match, so nothing is counted twice.');
  if (key.state === 'unknown') say(true, `Whether the key is unique is not known. ${key.reason}`);
  if (key.state === 'repeated') {
    say(
      true,
      'A row with a repeated key is counted once for each match: counts and sums grow, and averages lean to it.',
    );
  }
  if (matches.state === 'unknown')
    return [...effects, { isWarning: true, text: `Matches were not counted. ${matches.reason}` }];

  const { rows, unmatched, multiplied, joinedRows } = matches;
  const sample = formatCount(rows, 'sampled row');
  const share = (count: number): string => `${formatNumber(count)} of ${sample} (${formatShare(count / rows)})`;
  if (rows === 0) return [...effects, { isWarning: false, text: 'No sampled row reaches this join.' }];
  if (multiplied > 0) {
    say(
      true,
      `More than one match for ${share(multiplied)}. The join makes ${formatCount(joinedRows, 'row')} of the sample.`,
    );
  } else if (key.state === 'repeated') say(false, 'No sampled row has a repeated key, but others may.');
  if (unmatched === 0) say(false, `A match for each of ${sample}.`);
  else {
    const fate = type === 'inner' ? 'They are left out of every chart.' : 'They are kept, with NULL for these columns.';
    say(type === 'inner' || unmatched === rows, `No match for ${share(unmatched)}. ${fate}`);
  }
  if (unmatched === rows) say(true, 'Check that these are the right keys.');
  return effects;
}
