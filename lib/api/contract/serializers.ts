import type { StandardOpenAPICustomJsonSerializer } from '@orpc/openapi-client/standard';

/** oRPC leaves an instance of a class to `JSON.stringify`. */
class Verbatim {
  constructor(private readonly value: unknown) {}

  toJSON(): unknown {
    return this.value;
  }
}

/** For both ends of the API. oRPC copies plain objects by assignment, which loses a field named `__proto__`. */
export const customJsonSerializers: StandardOpenAPICustomJsonSerializer[] = [
  {
    condition: (value) => typeof value === 'object' && value !== null && Object.hasOwn(value, '__proto__'),
    serialize: (value: unknown) => new Verbatim(value),
  },
];
