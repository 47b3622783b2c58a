import { OpenAPIGenerator, type OpenAPI } from '@orpc/openapi';
import { ZodToJsonSchemaConverter } from '@orpc/zod/zod4';
import { globalRegistry } from 'zod';
import manifest from '@/package.json';
import { contract } from './contract/contract';

export const API_PREFIX = '/api/v1';

/** oRPC leaves out the bound that `withMaxKeys` notes. */
const converter = new ZodToJsonSchemaConverter({
  interceptors: [
    (step) => {
      const [required, json] = step.next();
      const maxProperties = globalRegistry.get(step.schema)?.maxProperties;
      return [required, typeof maxProperties === 'number' ? { ...json, maxProperties } : json];
    },
  ],
});

export function openApiDocument(): Promise<OpenAPI.Document> {
  return new OpenAPIGenerator({ schemaConverters: [converter] }).generate(contract, {
    info: {
      title: 'Viewkeeper',
      version: manifest.version,
      description: 'A failure is a 4xx or 5xx answer with `{code, message}`.',
    },
    servers: [{ url: API_PREFIX }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  });
}
