import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { closeWarehouses } from '@/lib/connections/pool';
import { closeStore, openStore } from '@/lib/store/open';

/** An empty, migrated store for the enclosing file or `describe`. */
export function useStore() {
  const state = { dataDir: '' };
  beforeAll(async () => {
    state.dataDir = mkdtempSync(path.join(tmpdir(), 'viewkeeper-store-'));
    await openStore(state.dataDir);
  });
  afterAll(async () => {
    await closeWarehouses();
    await closeStore();
    rmSync(state.dataDir, { recursive: true, force: true });
  });
  return state;
}
