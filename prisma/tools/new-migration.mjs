import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { currentSchema, MIGRATIONS_DIR, pendingMigration, SNAPSHOT_FILE } from './diff.mjs';

const [name] = process.argv.slice(2);
const statements = await pendingMigration();
if (name === '--check') {
  if (statements !== null) {
    console.error('prisma/schema has changes without a migration. Run: npm run migration -- NAME');
    process.exitCode = 1;
  }
} else if (!/^[a-z0-9-]+$/.test(name ?? '')) {
  console.error('Usage: npm run migration -- kebab-case-name');
  process.exitCode = 2;
} else if (statements === null) {
  console.log('The schema has not changed.');
} else {
  const file = `${String(readdirSync(MIGRATIONS_DIR).length + 1).padStart(4, '0')}-${name}.sql`;
  writeFileSync(path.join(MIGRATIONS_DIR, file), statements);
  writeFileSync(SNAPSHOT_FILE, currentSchema());
  console.log(`Wrote ${file}`);
}
