export interface TableRef {
  readonly database: string;
  readonly name: string;
}

/** The id of a table or view in the API and the store: `database.name`, unquoted. */
export function tableId({ database, name }: TableRef): string {
  return `${database}.${name}`;
}

export function distinctTables(tables: readonly TableRef[]): TableRef[] {
  return [...new Map(tables.map((table) => [tableId(table), table])).values()];
}
