import { getConnection } from '@/lib/connections/connections';
import { isCodedError } from '@/lib/core/errors';
import { HOUR } from '@/lib/core/time';
import { withMemory } from '@/lib/monitor/memory-lock';
import { loadScan, scanStateOf } from '@/lib/monitor/scan-state';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { allowanceOf, dayOf, type Amount } from './budget';
import { figuresOf } from './history';
import { planVerifications, type Job } from './plan-schedule';
import { loadExempt, loadSchedule, loadSettings } from './schedule-settings';
import { loadSubject, verifySubject } from './verify-view';

/** Then it plans again, so that a partition which has turned suspect does not wait for a long list. */
const JOBS_PER_TURN = 10;
const UNFINISHED = 'It is still running, or Viewkeeper stopped before it ended.';

/** One turn for every connection that has the schedule on. Each is verified by one worker at a time. */
export async function runScheduledVerifications(signal: AbortSignal, clock = Date.now): Promise<void> {
  const schedules = await store().verifySchedule.findMany({ where: { enabled: true } });
  const outcomes = await Promise.allSettled(
    schedules.map(({ connectionId }) =>
      withLease(`verify:${connectionId}`, (lost) => takeTurn(connectionId, AbortSignal.any([signal, lost]), clock)),
    ),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function takeTurn(connectionId: string, signal: AbortSignal, clock: () => number): Promise<void> {
  if (!(await allowanceNow(connectionId, clock()))) return;
  for (const job of (await loadJobs(connectionId, clock())).slice(0, JOBS_PER_TURN)) {
    const allowance = await allowanceNow(connectionId, clock());
    if (!allowance || signal.aborted) return;
    await runJob(connectionId, job, { allowance, signal, startedAt: new Date(clock()) });
  }
}

/** Null when nothing may start. */
async function allowanceNow(connectionId: string, now: number): Promise<Amount | null> {
  const connection = await getConnection(connectionId);
  if (connection.paused || !scanStateOf(connection, await loadScan(connectionId)).current) return null;
  const schedule = await loadSchedule(connectionId, now);
  return schedule.enabled ? allowanceOf(schedule, schedule.spent) : null;
}

async function loadJobs(connectionId: string, now: number): Promise<Job[]> {
  const settings = await loadSettings(connectionId);
  // Two periods, so that the last try of a target that rests for a whole one is still counted.
  const from = new Date(Math.min(dayOf(now), now - 2 * settings.everyHours * HOUR));
  return planVerifications({
    settings,
    now,
    exempt: await loadExempt(connectionId),
    memory: await withMemory(connectionId, ({ memory }) => Promise.resolve(memory)),
    verdicts: await store().targetVerdict.findMany({
      where: { connectionId },
      select: {
        target: true,
        partitionId: true,
        result: true,
        triedAt: true,
        misses: true,
        replaced: true,
        acceptedAt: true,
      },
    }),
    runs: await store().verifyRun.findMany({
      where: { connectionId, startedAt: { gte: from } },
      omit: { reason: true, skipped: true },
      orderBy: [{ startedAt: 'desc' }, { id: 'desc' }],
    }),
  });
}

async function runJob(
  connectionId: string,
  { viewId, partitions, thenRest }: Job,
  { allowance, signal, startedAt }: { allowance: Amount; signal: AbortSignal; startedAt: Date },
): Promise<void> {
  const subject = await loadSubject(connectionId, viewId);
  // The whole allowance is booked first, so a worker that dies cannot spend it twice.
  const { id } = await store().verifyRun.create({
    data: {
      ...{ connectionId, viewId, target: subject.target, trigger: 'schedule', startedAt, whole: thenRest },
      ...{ result: 'unfinished', reason: UNFINISHED, skipped: [] },
      ...{ durationMs: allowance.seconds * 1000, readBytes: allowance.bytes },
    },
  });
  const began = performance.now();
  const end = async (figures: Partial<ReturnType<typeof figuresOf>>): Promise<void> => {
    const data = { ...figures, durationMs: Math.round(performance.now() - began) };
    await store().verifyRun.updateMany({ where: { id }, data });
  };
  try {
    const answer = await verifySubject(subject, { partitions, thenRest, budget: allowance, samples: 0, signal });
    // The server does not report what a statement had read when it was stopped, so the booking stands.
    const wasStopped = [answer, ...answer.partitions].some(({ cause }) => cause === 'budget');
    await end({ ...figuresOf(answer), readBytes: Math.max(answer.readBytes, wasStopped ? allowance.bytes : 0) });
  } catch (error) {
    const reason = isCodedError(error)
      ? error.message
      : "It failed inside Viewkeeper. The server's log has the details.";
    await end({ result: 'failed', reason, readBytes: 0 });
    if (!isCodedError(error)) throw error;
  }
}
