import { formatCount } from '@/components/format/numbers';
import type { Tone } from '@/components/ui/tone';
import type { StoredVerdict } from '@/lib/doctor/verifications/schema';

/** Most in need of a look first. */
export const STANDINGS = ['drift', 'unverifiable', 'accepted', 'outdated', 'match'] as const;

export type Standing = (typeof STANDINGS)[number];

export const STANDING_LOOKS: Record<Standing, { label: string; tone: Tone }> = {
  drift: { label: 'Drift', tone: 'bad' },
  unverifiable: { label: 'Unverifiable', tone: 'warn' },
  accepted: { label: 'Accepted', tone: 'violet' },
  outdated: { label: 'Out of date', tone: 'neutral' },
  match: { label: 'Match', tone: 'good' },
};

/** What a verdict is worth now. New source rows leave wrong rows wrong, but say nothing for right ones. */
export function standingOf({ result, since, accepted }: StoredVerdict): Standing {
  if (since === 'replaced') return 'outdated';
  if (result === 'drift') return accepted ? 'accepted' : 'drift';
  return result === 'match' && since === 'changed' ? 'outdated' : result;
}

export function detailOf({ result, since, reason }: StoredVerdict): string | null {
  if (since === 'replaced') return 'Its rows have been replaced since.';
  return result === 'match' && since === 'changed' ? 'It matched, but its sources may have changed since.' : reason;
}

export function idsIn(verdicts: readonly StoredVerdict[], ...standings: Standing[]): string[] {
  return verdicts.filter((verdict) => standings.includes(standingOf(verdict))).map(({ partitionId }) => partitionId);
}

/** Under a headline of drift, the bare reason would read as the cause of the drift. */
export function describeUnjudged(verdicts: readonly StoredVerdict[]): string | null {
  const unjudged = verdicts.filter((verdict) => standingOf(verdict) === 'unverifiable');
  const reason = unjudged[0]?.reason ?? null;
  if (reason === null || idsIn(verdicts, 'drift').length === 0) return reason;
  return `${formatCount(unjudged.length, 'other partition')} could not be judged. ${reason}`;
}

/** ClickHouse gives the one partition of an unpartitioned table the id "all". */
export const partitionName = (id: string): string => (id === 'all' ? 'whole table' : id);
