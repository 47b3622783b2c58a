import { store } from '@/lib/store/store';

/** A single sign-on that is begun and never finished leaves a row, and needs no login. */
export async function pruneSignIns(): Promise<void> {
  const where = { expiresAt: { lt: new Date() } };
  await store().session.deleteMany({ where });
  await store().verification.deleteMany({ where });
}
