import { expect, test } from 'vitest';
import { monitoringGrants, scriptOf } from './remedies';

test('the script for monitoring has each grant once, and neither configuration nor the right to write', () => {
  const grants = monitoringGrants([
    { group: 'monitor', statements: ['GRANT SELECT ON system.parts TO vk'] },
    { group: 'monitor', statements: ['<clickhouse/>'] },
    { group: 'monitor', statements: ['GRANT SELECT ON system.parts TO vk', 'GRANT SHOW TABLES ON *.* TO vk'] },
    { group: 'operate', statements: ['GRANT INSERT ON viewkeeper.* TO vk'] },
  ]);
  expect(scriptOf(grants)).toBe('GRANT SELECT ON system.parts TO vk;\nGRANT SHOW TABLES ON *.* TO vk;');
  expect(scriptOf(['<clickhouse/>'])).toBe('<clickhouse/>');
});
