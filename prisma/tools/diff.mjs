// Migration SQL from Prisma's WebAssembly schema engine, since the native one is not on the npm registry.
// This is an internal API: keep @prisma/schema-engine-wasm at the engine version of the installed Prisma.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import * as glue from '@prisma/schema-engine-wasm/schema_engine_bg';

const PRISMA_DIR = path.dirname(import.meta.dirname);
export const MIGRATIONS_DIR = path.join(PRISMA_DIR, 'migrations', 'sqlite');
export const SNAPSHOT_FILE = path.join(PRISMA_DIR, 'migrations', 'migrated.prisma.txt');

const wasmUrl = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
const { instance } = await WebAssembly.instantiate(readFileSync(wasmUrl), { './schema_engine_bg.js': glue });
glue.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

export function currentSchema() {
  const dir = path.join(PRISMA_DIR, 'schema');
  const files = readdirSync(dir).sort();
  return files.map((name) => readFileSync(path.join(dir, name), 'utf8')).join('\n');
}

/** The SQL from the last migrated schema to the current one, or null when they are the same. Touches no database. */
export async function pendingMigration() {
  const info = { provider: 'sqlite', adapterName: 'offline' };
  const connect = async () => ({
    ...info,
    queryRaw: async () => ({ columnNames: [], columnTypes: [], rows: [] }),
    executeRaw: async () => 0,
    executeScript: async () => {},
    startTransaction: async () => Promise.reject(new Error('offline')),
    dispose: async () => {},
    getConnectionInfo: () => ({ supportsRelationJoins: false }),
  });
  const adapter = bindMigrationAwareSqlAdapterFactory({ ...info, connect, connectToShadowDb: connect });
  const target = (content) => ({ tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content }] });
  const engine = await glue.SchemaEngine.new({ datamodels: [['schema.prisma', currentSchema()]] }, () => {}, adapter);
  const { stdout } = await engine.diff({
    from: existsSync(SNAPSHOT_FILE) ? target(readFileSync(SNAPSHOT_FILE, 'utf8')) : { tag: 'empty' },
    to: target(currentSchema()),
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  return stdout.includes('This is an empty migration') ? null : stdout;
}
