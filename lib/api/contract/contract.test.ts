import { expect, test } from 'vitest';
import { openApiDocument } from '../openapi';

const { paths } = (await openApiDocument()) as Record<string, Record<string, object>>;
const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, { parameters = [], requestBody, responses }]) => ({
    line: `${method.toUpperCase()} ${path}`,
    input: {
      ...Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
      ...requestBody?.content['application/json'].schema.properties,
    },
    output: responses[200].content['application/json']?.schema.properties ?? {},
  })),
);

const repeatsWithoutEnd = (pattern: string) => /[*+]|,\}/.test(pattern.replace(/\\.|\[(\\.|[^\]])*\]/g, ''));

/** The places in a JSON Schema that take a string, a list or a map of any size. */
function unbounded(schema, place: string): string[] {
  const { type, pattern, items, prefixItems = [], properties = {}, additionalProperties: values } = schema;
  const isFixed = ['maxLength', 'enum', 'const', 'format'].some((key) => key in schema);
  const isMap = values?.type !== undefined || values?.anyOf !== undefined;
  const isOpen =
    (type === 'string' && !isFixed && !(/^\^.*\$$/.test(pattern) && !repeatsWithoutEnd(pattern))) ||
    (type === 'array' && items && schema.maxItems === undefined) ||
    (isMap && schema.maxProperties === undefined);
  const alike = [...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.allOf ?? [])];
  const inner = [...prefixItems, ...(items ? [items] : []), ...(isMap ? [values, schema.propertyNames] : [])];
  return [
    ...(isOpen ? [place] : []),
    ...alike.flatMap((each) => unbounded(each, place)),
    ...inner.flatMap((each) => unbounded(each, `${place}[]`)),
    ...Object.entries(properties).flatMap(([name, each]) => unbounded(each, `${place}.${name}`)),
  ];
}

test('every string, list and map that a route takes has a stated bound', () => {
  expect(operations.flatMap(({ line, input }) => unbounded({ properties: input }, `${line} `))).toEqual([
    // A boolean in words, which zod calls a string.
    'GET /notifications .unread',
  ]);
});

test('a PUT of something with versions takes `version`, and every other field that it answers', () => {
  const versioned = operations.filter(({ line, output }) => line.startsWith('PUT') && 'version' in output);
  expect(versioned.length).toBeGreaterThan(6);
  const refused = versioned.flatMap(({ line, input, output }) =>
    Object.keys(output).flatMap((key) => (key in input ? [] : `${line} ${key}`)),
  );
  expect(refused).toEqual([]);
});

test('a GET of a list of things takes `limit` and `cursor`, and answers `nextCursor`', () => {
  const lists = operations.filter(
    ({ line, output }) => line.startsWith('GET') && output[line.split('/').at(-1)!]?.type === 'array',
  );
  expect(lists.length).toBeGreaterThan(15);
  const unpaged = lists.filter(
    ({ input: { limit, cursor }, output }) =>
      !(limit?.maximum === 1000 && limit.default === 1000 && cursor && output.nextCursor),
  );
  // A fixed checklist.
  expect(unpaged.map(({ line }) => line)).toEqual(['GET /connections/{connection}/capabilities']);
});
