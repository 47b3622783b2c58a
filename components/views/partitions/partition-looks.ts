import type { Tone } from '@/components/ui/tone';
import type { PartitionState } from '@/lib/monitor/schema';

/** The sign stands beside the colour wherever a state is drawn. */
export const PARTITION_LOOKS: Record<PartitionState, { label: string; tone: Tone; sign: string }> = {
  fresh: { label: 'Fresh', tone: 'good', sign: '' },
  added: { label: 'Added', tone: 'info', sign: '+' },
  changed: { label: 'Changed', tone: 'warn', sign: '≠' },
  dropped: { label: 'Dropped', tone: 'violet', sign: '−' },
  suspect: { label: 'Suspect', tone: 'bad', sign: '!' },
  unknown: { label: 'Unknown', tone: 'neutral', sign: '?' },
};
