/** UTF-16 offsets into the parsed text: `text.slice(start, end)` is the node, without enclosing parentheses. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

interface NodeOf<Kind extends string> {
  readonly kind: Kind;
  readonly span: Span;
}

export type Node = Expression | Query | Clause | DataType | TypeArgument;

export type Expression =
  | Identifier
  | Literal
  | Parameter
  | Asterisk
  | AllColumns
  | ColumnsMatcher
  | Alias
  | Call
  | Lambda
  | Unary
  | Binary
  | Logical
  | In
  | Quantified
  | Between
  | IsNull
  | Ternary
  | Case
  | Cast
  | Interval
  | Trim
  | Tuple
  | ArrayLiteral
  | Subscript
  | Member
  | JsonSubcolumn
  | Subquery
  | Exists;

/** `a`, `t.a`, `db.t.a` or `json.a.b`: only the catalog can tell which. Parts are unquoted. */
export interface Identifier extends NodeOf<'identifier'> {
  readonly parts: readonly string[];
}

export type Literal = NumberLiteral | StringLiteral | BooleanLiteral | NullLiteral;

/** Kept as written, sign included, so that 64-bit integers and decimals stay exact. */
export interface NumberLiteral extends NodeOf<'number'> {
  readonly text: string;
}

/** A byte that is not UTF-8, such as `\xFF`, is held as the lone surrogate U+DC00 + byte. */
export interface StringLiteral extends NodeOf<'string'> {
  readonly value: string;
}

export interface BooleanLiteral extends NodeOf<'boolean'> {
  readonly value: boolean;
}

export type NullLiteral = NodeOf<'null'>;

/** `{name:Type}` */
export interface Parameter extends NodeOf<'parameter'> {
  readonly name: string;
  readonly type: DataType;
}

/** `*` or `t.*` */
export interface Asterisk extends NodeOf<'asterisk'> {
  readonly qualifier: readonly string[];
  readonly transformers: readonly Transformer[];
}

/** The keyword in ORDER BY ALL and LIMIT BY ALL. */
export type AllColumns = NodeOf<'all'>;

/** `COLUMNS('pattern')` has one string selector; `COLUMNS(a, b)` has identifiers. */
export interface ColumnsMatcher extends NodeOf<'columns'> {
  readonly qualifier: readonly string[];
  readonly selectors: readonly Expression[];
  readonly transformers: readonly Transformer[];
}

export interface Transformer extends NodeOf<'transformer'> {
  readonly operator: 'APPLY' | 'EXCEPT' | 'REPLACE';
  readonly strict: boolean;
  readonly items: readonly Expression[];
}

/** `expression AS name`, which ClickHouse allows at any depth. */
export interface Alias extends NodeOf<'alias'> {
  readonly expression: Expression;
  readonly name: string;
}

/** Keyword forms that are plain sugar arrive as the server's own call: `EXTRACT(YEAR FROM d)` is `toYear(d)`. */
export interface Call extends NodeOf<'call'> {
  readonly name: string;
  /** The first list of `quantile(0.9)(x)`. */
  readonly parameters: readonly Expression[] | null;
  readonly args: readonly Expression[];
  readonly distinct: boolean;
  readonly filter: Expression | null;
  readonly nulls: 'RESPECT' | 'IGNORE' | null;
  /** A window, or the name of one. */
  readonly over: Window | string | null;
}

export interface Window extends NodeOf<'window'> {
  readonly base: string | null;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame: Frame | null;
}

export interface Frame extends NodeOf<'frame'> {
  readonly unit: 'ROWS' | 'RANGE' | 'GROUPS';
  readonly from: FrameBound;
  readonly to: FrameBound | null;
}

export interface FrameBound extends NodeOf<'frameBound'> {
  readonly direction: 'PRECEDING' | 'FOLLOWING' | 'CURRENT ROW';
  /** Null means UNBOUNDED. */
  readonly offset: Expression | null;
}

export interface Lambda extends NodeOf<'lambda'> {
  readonly parameters: readonly string[];
  readonly body: Expression;
}

export interface Unary extends NodeOf<'unary'> {
  readonly operator: '-' | 'NOT';
  readonly operand: Expression;
}

/** `==` arrives as `=`, `<>` as `!=`, `MOD` as `%` and `IS NOT DISTINCT FROM` as `<=>`. */
export type ComparisonOperator = '=' | '!=' | '<' | '<=' | '>' | '>=';
export type BinaryOperator =
  | ComparisonOperator
  | '<=>'
  | 'IS DISTINCT FROM'
  | 'LIKE'
  | 'NOT LIKE'
  | 'ILIKE'
  | 'NOT ILIKE'
  | 'REGEXP'
  | '||'
  | '+'
  | '-'
  | '*'
  | '/'
  | '%'
  | 'DIV';

export interface Binary extends NodeOf<'binary'> {
  readonly operator: BinaryOperator;
  readonly left: Expression;
  readonly right: Expression;
}

/** Two or more operands. */
export interface Logical extends NodeOf<'logical'> {
  readonly operator: 'AND' | 'OR';
  readonly operands: readonly Expression[];
}

/** An identifier on the right names a table, unless a CTE, an alias or a column has that name. */
export interface In extends NodeOf<'in'> {
  readonly left: Expression;
  readonly right: Expression;
  readonly negated: boolean;
  readonly global: boolean;
}

/** `x > ALL (SELECT ...)` */
export interface Quantified extends NodeOf<'quantified'> {
  readonly operator: ComparisonOperator;
  readonly quantifier: 'ANY' | 'ALL';
  readonly left: Expression;
  readonly query: Query;
}

export interface Between extends NodeOf<'between'> {
  readonly operand: Expression;
  readonly low: Expression;
  readonly high: Expression;
  readonly negated: boolean;
}

export interface IsNull extends NodeOf<'isNull'> {
  readonly operand: Expression;
  readonly negated: boolean;
}

export interface Ternary extends NodeOf<'ternary'> {
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

export interface Case extends NodeOf<'case'> {
  readonly operand: Expression | null;
  readonly branches: readonly CaseBranch[];
  readonly otherwise: Expression | null;
}

export interface CaseBranch extends NodeOf<'caseBranch'> {
  readonly when: Expression;
  readonly result: Expression;
}

/** `CAST(x, 'Type')`, the form the server stores, is an ordinary call. */
export interface Cast extends NodeOf<'cast'> {
  readonly operand: Expression;
  readonly type: DataType;
  /** `::` reads a literal from its text, so `0.1::Decimal(38, 30)` is exact where CAST is not. */
  readonly syntax: 'CAST' | '::';
}

export type IntervalUnit =
  | 'NANOSECOND'
  | 'MICROSECOND'
  | 'MILLISECOND'
  | 'SECOND'
  | 'MINUTE'
  | 'HOUR'
  | 'DAY'
  | 'WEEK'
  | 'MONTH'
  | 'QUARTER'
  | 'YEAR';

/** The server stores these as calls: `toIntervalDay(1)`. */
export interface Interval extends NodeOf<'interval'> {
  readonly value: Expression;
  readonly unit: IntervalUnit;
}

export interface Trim extends NodeOf<'trim'> {
  readonly side: 'BOTH' | 'LEADING' | 'TRAILING';
  readonly characters: Expression;
  readonly operand: Expression;
}

export interface Tuple extends NodeOf<'tuple'> {
  readonly items: readonly Expression[];
}

export interface ArrayLiteral extends NodeOf<'array'> {
  readonly items: readonly Expression[];
}

/** `a[1]` */
export interface Subscript extends NodeOf<'subscript'> {
  readonly operand: Expression;
  readonly index: Expression;
}

/** `t.1` or `f(x).name` */
export interface Member extends NodeOf<'member'> {
  readonly operand: Expression;
  readonly member: string | number;
}

export interface JsonSubcolumn extends NodeOf<'jsonSubcolumn'> {
  readonly operand: Expression;
  /** As written after the operand: `.:Int64`, `.^a.b` or `[].c`. */
  readonly path: string;
}

/** The span includes the parentheses. */
export interface Subquery extends NodeOf<'subquery'> {
  readonly query: Query;
}

export interface Exists extends NodeOf<'exists'> {
  readonly query: Query;
}

export type Query = Select | SetOperation;

/** Two or more operands. The WITH of the first is visible in the others. */
export interface SetOperation extends NodeOf<'setOperation'> {
  readonly operator: 'UNION' | 'INTERSECT' | 'EXCEPT';
  readonly quantifier: 'ALL' | 'DISTINCT' | null;
  readonly operands: readonly Query[];
}

export interface Select extends NodeOf<'select'> {
  /** Named subqueries, and scalar aliases as `alias` nodes. */
  readonly with: readonly (Cte | Expression)[];
  readonly recursive: boolean;
  readonly distinct: boolean;
  readonly distinctOn: readonly Expression[];
  readonly columns: readonly Expression[];
  readonly from: TableExpression | null;
  readonly joins: readonly (Join | ArrayJoin)[];
  readonly prewhere: Expression | null;
  readonly where: Expression | null;
  readonly groupBy: GroupBy | null;
  readonly withTotals: boolean;
  readonly having: Expression | null;
  readonly windows: readonly NamedWindow[];
  readonly qualify: Expression | null;
  readonly orderBy: readonly OrderItem[];
  /** Empty for a bare INTERPOLATE. */
  readonly interpolate: readonly Interpolation[] | null;
  readonly limitBy: LimitBy | null;
  /** TOP and FETCH arrive here too. */
  readonly limit: Expression | null;
  readonly offset: Expression | null;
  readonly withTies: boolean;
  readonly settings: readonly Setting[];
}

export type Clause =
  | Cte
  | TableExpression
  | Join
  | ArrayJoin
  | GroupBy
  | NamedWindow
  | OrderItem
  | Interpolation
  | LimitBy
  | Setting
  | Transformer
  | Window
  | Frame
  | FrameBound
  | CaseBranch;

export interface Cte extends NodeOf<'cte'> {
  readonly name: string;
  readonly columnNames: readonly string[];
  readonly materialized: boolean;
  readonly query: Query;
}

export type TableExpression = TableName | TableFunction | DerivedTable;

export interface TableModifiers {
  readonly alias: string | null;
  readonly final: boolean;
  /** Ratios as written: `0.1`, `1/10`. */
  readonly sample: { readonly ratio: string; readonly offset: string | null } | null;
}

export interface TableName extends NodeOf<'table'>, TableModifiers {
  readonly database: string | null;
  readonly name: string;
  /** `database.name` alone, without the alias and modifiers. */
  readonly nameSpan: Span;
}

export interface TableFunction extends NodeOf<'tableFunction'>, TableModifiers {
  readonly name: string;
  /** The query of `view(SELECT ...)` is a `subquery` argument. */
  readonly args: readonly Expression[];
  readonly settings: readonly Setting[];
}

export interface DerivedTable extends NodeOf<'derivedTable'>, TableModifiers {
  readonly query: Query;
  readonly columnNames: readonly string[];
}

export interface Join extends NodeOf<'join'> {
  readonly type: 'INNER' | 'LEFT' | 'RIGHT' | 'FULL' | 'CROSS' | 'PASTE' | 'COMMA';
  readonly strictness: 'ALL' | 'ANY' | 'ASOF' | 'SEMI' | 'ANTI' | null;
  readonly global: boolean;
  readonly natural: boolean;
  readonly table: TableExpression;
  readonly on: Expression | null;
  readonly using: readonly Expression[] | null;
}

export interface ArrayJoin extends NodeOf<'arrayJoin'> {
  readonly left: boolean;
  readonly items: readonly Expression[];
}

export interface GroupBy extends NodeOf<'groupBy'> {
  readonly mode: 'plain' | 'all' | 'rollup' | 'cube' | 'sets';
  /** Empty for GROUP BY ALL; one `tuple` for each grouping set. */
  readonly keys: readonly Expression[];
}

export interface NamedWindow extends NodeOf<'namedWindow'> {
  readonly name: string;
  readonly window: Window;
}

export interface OrderItem extends NodeOf<'orderItem'> {
  readonly expression: Expression;
  readonly descending: boolean;
  readonly nulls: 'FIRST' | 'LAST' | null;
  readonly collation: string | null;
  readonly withFill: boolean;
  readonly fillFrom: Expression | null;
  readonly fillTo: Expression | null;
  readonly fillStep: Expression | null;
  readonly fillStaleness: Expression | null;
}

export interface Interpolation extends NodeOf<'interpolation'> {
  readonly column: string;
  readonly expression: Expression | null;
}

export interface LimitBy extends NodeOf<'limitBy'> {
  readonly limit: Expression;
  readonly offset: Expression | null;
  readonly keys: readonly Expression[];
}

export interface Setting extends NodeOf<'setting'> {
  readonly name: string;
  readonly value: Expression;
}

export interface DataType extends NodeOf<'type'> {
  readonly name: string;
  /** Null when the type has no parentheses. */
  readonly args: readonly TypeArgument[] | null;
}

export type TypeArgument = DataType | NamedType | TypeSetting | NumberLiteral | StringLiteral | TypeText;

/** An element of a named Tuple or a Nested, or a typed JSON path. */
export interface NamedType extends NodeOf<'namedType'> {
  readonly name: string;
  readonly type: DataType;
}

/** An Enum's `'a' = 1`, or `max_types = 8`. */
export interface TypeSetting extends NodeOf<'typeSetting'> {
  readonly key: StringLiteral | Identifier;
  readonly value: NumberLiteral;
}

/** An argument that is no type: the function of an AggregateFunction, or a JSON type's SKIP. */
export interface TypeText extends NodeOf<'typeText'> {
  readonly text: string;
}
