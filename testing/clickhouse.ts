import { afterAll, beforeAll } from 'vitest';
import { testClickHouse, type ClickHouseOptions } from './clickhouse-server';

export { PASSWORD } from './clickhouse-server';

/** A real ClickHouse for the enclosing file or `describe`. */
export function useClickHouse(options: ClickHouseOptions = {}) {
  const clickhouse = testClickHouse(options);
  beforeAll(clickhouse.start);
  afterAll(clickhouse.dispose);
  return clickhouse;
}
