import type { HealthSample, ScanSpan } from '@/lib/store/generated/client';
import { healthSchema } from '../schema';
import type { Sample, Span } from './series';

export function toSample({ at, health, reason, lagSeconds, growing }: HealthSample): Sample {
  return { at: at.getTime(), health: healthSchema.nullable().parse(health), reason, lagSeconds, growing };
}

export function toSpan({ from, to, withinTarget }: ScanSpan): Span {
  return { from: from.getTime(), to: to.getTime(), withinTarget };
}
