import { closeWarehouses } from '@/lib/connections/pool';
import { closeStore } from '@/lib/store/open';

/** Closes the store, and forgets all that a new process would not know. */
export async function endProcess() {
  await closeWarehouses();
  await closeStore();
  (globalThis as { viewkeeper?: Map<string, unknown> }).viewkeeper?.clear();
}
