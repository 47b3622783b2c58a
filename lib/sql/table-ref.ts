export interface TableRef {
  readonly database: string;
  readonly name: string;
}

/** The id of a table or view in the API and the store: `database.name`, unquoted. */
export function tableId({ database, name }: TableRef): string {
  return `${database}.${name}`;
}
