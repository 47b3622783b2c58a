import { instant } from '@/lib/core/time';
import { judgeViews, type Judged, type Verdict } from './health/judge';
import type { Findings, Profile, SeenTable } from './scan-memory';
import type { ViewStatus } from './schema';

export interface ViewReport {
  profile: Profile;
  findings: Findings;
  verdict: Verdict;
  status: ViewStatus;
}

export interface Seen {
  views: Iterable<{ profile: Profile; findings: Findings }>;
  tables: ReadonlyMap<string, SeenTable>;
  /** Those that an engineer has set, by view id. */
  targetLags: ReadonlyMap<string, number>;
  /** The warehouse's clock at the scan. */
  readAt: number;
}

/** Every view as of one scan, by id. */
export function reportViews({ views, tables, targetLags, readAt }: Seen): Map<string, ViewReport> {
  const judged = [...views].map(({ profile, findings }) => {
    const targetLagSeconds = targetLags.get(profile.id) ?? profile.defaultTargetLagSeconds;
    return { profile, findings, targetLagSeconds } satisfies Judged;
  });
  const verdicts = judgeViews(judged, readAt);
  const downstream = new Map(judged.map(({ profile }) => [profile.id, profile.downstream]));
  const reports = new Map<string, ViewReport>();
  for (const { profile, findings, targetLagSeconds } of judged) {
    const { id, database, name, kind, target, schedule } = profile;
    const verdict = verdicts.get(id);
    if (!verdict) continue;
    const { lagSince, ...judgement } = verdict;
    const table = target === null ? undefined : tables.get(target);
    const status: ViewStatus = {
      id,
      database,
      name,
      kind,
      ...(profile.async && { asyncMode: profile.async.mode }),
      ...judgement,
      targetLagSeconds,
      rejectsInserts: findings.fault?.rejectsInserts ?? false,
      halted: findings.fault?.halted ?? false,
      sources: profile.sources.map((source) => source.id),
      target,
      stalePartitions:
        (findings.lacking?.count ?? 0) + (findings.suspect?.count ?? 0) + (findings.drift?.freshSources ?? 0),
      driftedPartitions: findings.drift?.count ?? 0,
      totalPartitions: findings.totalPartitions,
      schedule,
      nextRunAt: instant(findings.nextRunAt),
      running: findings.running,
      rows: table?.rows ?? null,
      bytes: table?.bytes ?? null,
      dependents: reachable([id], (from) => downstream.get(from) ?? []).size - 1,
    };
    reports.set(id, { profile, findings, verdict, status });
  }
  return reports;
}

/** The starts, and all that `next` leads to from them. */
export function reachable(starts: Iterable<string>, next: (id: string) => Iterable<string>): Set<string> {
  const reached = new Set(starts);
  for (const id of reached) for (const other of next(id)) reached.add(other);
  return reached;
}
