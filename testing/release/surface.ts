import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { openApiDocument } from '@/lib/api/openapi';
import { program } from '@/lib/cli/program';
import { packageRoot } from '@/lib/core/package-root';

interface Schema {
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  prefixItems?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
}

interface Body {
  content?: Record<string, { schema?: Schema }>;
}

interface Operation {
  parameters?: { name: string; schema?: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

/** By route or command: the names that users may rely on. */
export type Surface = Map<string, Set<string>>;

/** The path of every field. In what users send, also each value that a field takes from a list. */
function namesIn(schema: Schema | undefined, at: string, isSent: boolean): string[] {
  if (!schema) return [];
  const { properties = {}, additionalProperties, items, prefixItems = [], anyOf = [], oneOf = [], allOf = [] } = schema;
  const values = isSent ? (schema.enum ?? ('const' in schema ? [schema.const] : [])) : [];
  return [
    ...values.map((value) => `${at}=${encodeURIComponent(String(value))}`),
    ...Object.entries(properties).flatMap(([name, field]) => [
      `${at}.${name}`,
      ...namesIn(field, `${at}.${name}`, isSent),
    ]),
    ...(typeof additionalProperties === 'object' ? namesIn(additionalProperties, `${at}.*`, isSent) : []),
    ...[items, ...prefixItems, ...anyOf, ...oneOf, ...allOf].flatMap((part) => namesIn(part, at, isSent)),
  ];
}

function namesOfRoute({ parameters = [], requestBody, responses }: Operation): string[] {
  const inBody = (body: Body | undefined, at: string) =>
    Object.values(body?.content ?? {}).flatMap(({ schema }) => namesIn(schema, at, at === 'in'));
  return [
    ...parameters.flatMap(({ name, schema }) => [`?${name}`, ...namesIn(schema, `?${name}`, true)]),
    ...inBody(requestBody, 'in'),
    ...Object.entries(responses).flatMap(([status, body]) => (status.startsWith('2') ? inBody(body, 'out') : [])),
  ];
}

function variablesInSource(): string[] {
  const lib = path.join(packageRoot(), 'lib');
  return readdirSync(lib, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.ts$/.test(file) && !file.includes('generated'))
    .flatMap(
      (file) => readFileSync(path.join(lib, file), 'utf8').match(/(?<=env\.)(VIEWKEEPER_\w+|DATABASE_URL)/g) ?? [],
    );
}

export async function currentSurface(): Promise<Surface> {
  const paths = (await openApiDocument()).paths as Record<string, Record<string, Operation>>;
  const entries: [string, string[]][] = [
    ...Object.entries(paths).flatMap(([route, methods]) =>
      Object.entries(methods).map(([method, each]): [string, string[]] => [
        `${method.toUpperCase()} ${route}`,
        namesOfRoute(each),
      ]),
    ),
    ...program.commands.map((command): [string, string[]] => [
      `viewkeeper ${command.name()}`,
      command.options.flatMap(({ hidden, long, envVar }) => (hidden ? [] : [long ?? [], envVar ?? []].flat())),
    ]),
    ['variables', variablesInSource()],
  ];
  return new Map(entries.map(([owner, names]) => [owner, new Set(names.sort())]));
}

/** A line for each owner: its name, a tab, and its names. */
export function printSurface(surface: Surface): string {
  return [...surface]
    .map(([owner, names]) => `${owner}\t${[...names].join(' ')}\n`)
    .sort()
    .join('');
}

export function missingFrom(surface: Surface, printed: string): string[] {
  return printed
    .split('\n')
    .filter((line) => line !== '')
    .flatMap((line) => {
      const [owner, names = ''] = line.split('\t');
      const kept = surface.get(owner);
      if (!kept) return owner;
      return names.split(' ').flatMap((name) => (name === '' || kept.has(name) ? [] : `${owner}: ${name}`));
    });
}
