import { AsyncLocalStorage } from 'node:async_hooks';
import { isCodedError } from '@/lib/core/errors';
import type { QueryOptions, Warehouse } from '@/lib/engines/warehouse';
import { display, type Sql } from '@/lib/sql/template';
import { storeSlot, type Store } from '@/lib/store/store';
import { workOffQueue } from '../sql-view-cases/world';

/** A statement sent to the warehouse, or a write or a whole transaction in the store. */
export interface Step {
  kind: 'read' | 'command' | 'store';
  /** The same in every run of the same work, such as "ALTER TABLE" or "run.updateMany". */
  label: string;
}

export interface Stop {
  /** `during` sends the statement with `settings`, and leaves it running in the server. */
  when: 'before' | 'during' | 'after';
  at: (step: Step, index: number) => boolean;
  settings?: Record<string, string | number>;
}

type Gate = <T>(step: Step | null, act: (stop?: Stop) => Promise<T>) => Promise<T>;

// All process-wide state is in the one map of lib/core/shared.ts, so a map of its own makes a worker another process.
const ownState = new AsyncLocalStorage<Map<string, unknown>>();
const processState = (globalThis as unknown as { viewkeeper: Map<string, unknown> }).viewkeeper;
const currentState = () => ownState.getStore() ?? processState;
processState.has = (key) => Map.prototype.has.call(currentState(), key);
processState.get = (key) => Map.prototype.get.call(currentState(), key);
processState.set = (key, value) => Map.prototype.set.call(currentState(), key, value);

/**
 * A worker with its own caches and warehouse clients. At `stop` it freezes: nothing that it has begun or begins later
 * gets an answer, so no `catch`, `finally` or lease renewal runs, just as after SIGKILL.
 */
export function startWorker(stop?: Stop, work: () => Promise<unknown> = workOffQueue) {
  const steps: Step[] = [];
  let asleep: Promise<void> | undefined;
  let wake = () => {};
  let onFrozen = () => {};
  const frozen = new Promise<void>((resolve) => (onFrozen = resolve));
  const underWay = new Set<Promise<unknown>>();

  function freeze() {
    asleep = new Promise((resolve) => (wake = resolve));
    void Promise.allSettled(underWay).then(onFrozen);
    return asleep;
  }

  const gate: Gate = async (asked, act) => {
    await asleep;
    // A read of fingerprints takes a second statement if a merge happened to come before it.
    const step = asked?.label === 'fingerprint query' && steps.at(-1)?.label === asked.label ? null : asked;
    const when = step && !asleep && stop?.at(step, steps.length) ? stop.when : null;
    if (step) steps.push(step);
    if (when === 'before' || when === 'during') void freeze();
    if (when === 'before') await asleep;
    const result = act(when ? stop : undefined);
    if (when !== 'during') underWay.add(result);
    await Promise.allSettled([result]);
    underWay.delete(result);
    await (when === 'after' ? freeze() : asleep);
    return result;
  };

  const pool = new GatedPool(gate);
  const { open } = storeSlot();
  const state = new Map<string, unknown>([
    ['store', { open: open && { ...open, client: gatedStore(open.client, gate) } }],
    ['by-connection', new Map([['warehouses', pool]])],
  ]);
  const done = ownState.run(state, work).finally(() => pool.close());
  return {
    steps,
    done,
    /** Fails if the work ends without coming to the stop. */
    frozen: () =>
      Promise.race([frozen, done.then(() => Promise.reject(new Error(`No such step in ${JSON.stringify(steps)}`)))]),
    /** Lets it go on from where it froze. It may end in a refusal, which the worker's loop would only log. */
    async wake() {
      wake();
      await done.catch((error: unknown) => {
        if (!isCodedError(error)) throw error;
      });
    },
  };
}

class GatedPool extends Map<string, { warehouse: Warehouse }> {
  constructor(private readonly gate: Gate) {
    super();
  }

  override set(id: string, entry: { warehouse: Warehouse }) {
    const gated =
      <T>(kind: Step['kind'], send: (statement: Sql, options: QueryOptions) => Promise<T>) =>
      (statement: Sql, options: QueryOptions) => {
        const label =
          kind === 'read' ? `${options.purpose} query` : display(statement).trim().split(/\s+/, 2).join(' ');
        return this.gate({ kind, label }, (stop) => {
          const settings = { ...options.settings, ...(stop?.when === 'during' ? stop.settings : {}) };
          // The statement at the stop is as good as on its way: noticing the lost lease must not hold it back.
          return send(statement, { ...options, settings, signal: stop ? undefined : options.signal });
        });
      };
    const { query, rows, command } = entry.warehouse;
    Object.assign(entry.warehouse, {
      query: gated('read', query),
      rows: gated('read', rows),
      command: gated('command', command),
    });
    return super.set(id, entry);
  }

  close() {
    return Promise.all([...this.values()].map(({ warehouse }) => warehouse.close()));
  }
}

type Calls = Record<string, (...args: unknown[]) => Promise<unknown>>;

/** A transaction is one step, since a process that dies inside one has done none of it. */
function gatedStore(client: Store, gate: Gate): Store {
  const call =
    (target: Calls, method: string, label: string) =>
    (...args: unknown[]) => {
      // A lease is renewed by the clock, so counting renewals would shift the steps from run to run.
      const isStep = !/^(find|count|aggregate|groupBy)/.test(method) && label !== 'lease.updateMany';
      return gate(isStep ? { kind: 'store', label } : null, async () => target[method]!(...args));
    };
  return new Proxy(client, {
    get: (target, name: string) =>
      name.startsWith('$')
        ? call(target as unknown as Calls, name, name.slice(1))
        : new Proxy(Reflect.get(target, name) as Calls, {
            get: (model, method: string) => call(model, method, `${name}.${method}`),
          }),
  });
}
