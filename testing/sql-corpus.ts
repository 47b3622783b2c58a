import type { Catalog } from '@/lib/sql/columns';
import { parseExpression, parseSelect } from '@/lib/sql/parse';
import { describeSqlError, type Parsed } from '@/lib/sql/result';

export function parsed<T>(result: Parsed<T>): T {
  if (!result.ok) throw new Error(describeSqlError(result.error));
  return result.value;
}

export const expression = (text: string) => parsed(parseExpression(text));
export const query = (text: string) => parsed(parseSelect(text));

/** Tables of the database `db`, each with its column names. */
export function catalogOf(tables: Record<string, string[]>): Catalog {
  return { defaultDatabase: 'db', columnsOf: ({ database, name }) => (database === 'db' && tables[name]) || null };
}

export const lines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.trim());

/** Valid ClickHouse expressions, one a line. The server is the judge of what each one means. */
export const EXPRESSIONS = [
  ...lines(String.raw`
    1 + 2 * 3 - 4 / 5 % 6
    (1 + 2) * (3 - (4 - 5))
    a DIV 2 + a MOD 2
    -a * -1 - -b
    -(1) + -(-a) + - -1
    -a[1] + (-a)[1] + -t.1
    +1 + +a
    18446744073709551615 + 0.10000000000000000000001 + 1e-7 + 1.E+3 + 1. + 0xFF + 0b101 + 1_000_000 + 0x1p3
    (.5, a + .5, inf, -inf, nan)
    a = 1 OR b != 2 AND NOT c <> 3 OR d == 4
    (a OR b) AND (c AND d) AND e
    NOT a = b
    NOT (a) = b
    NOT (a + b) * c
    (NOT a) = b
    NOT NOT a
    not(a) AND not (b OR c)
    a = NOT b
    a < b = c > d
    a <=> b = c
    a = b <=> c
    a IS NOT DISTINCT FROM b = c
    a IS DISTINCT FROM b + 1
    a + 1 IS NULL AND b IS NOT NULL
    a = b IS NULL
    a IS NULL = b
    NOT a IS NULL
    a BETWEEN 1 AND 2 AND b NOT BETWEEN c + 1 AND d * 2
    a = 1 BETWEEN b AND c = 2
    a LIKE 'x%' AND b NOT LIKE '\_y' AND c ILIKE 'z' AND d NOT ILIKE 'w' AND e REGEXP '\d+'
    a || b || 'c' = d
    a + 1 || b
    a IN (1, 2) AND b NOT IN ('x') AND c GLOBAL IN (SELECT 1) AND d GLOBAL NOT IN db.t AND e IN [1, 2]
    (a, b) IN ((1, 2), (3, 4))
    (a, b) IN ((1, 2))
    a IN (b + 1)
    a IN t
    a = ANY (SELECT 1) OR a > ALL (SELECT 2)
    a = any(b)
    a ? b : c
    a OR b ? c + 1 : d AND e
    a ? b : (c ? d : e)
    (a IS TRUE, a + 1 IS NOT FALSE, a IS UNKNOWN, NOT a IS NOT UNKNOWN)
    a * b AT TIME ZONE 'UTC' * -c AT TIME ZONE d
    a ? (b ? c : d) : e
    CASE WHEN a THEN 1 WHEN b > 2 THEN 2 ELSE 3 END
    CASE a + 1 WHEN 1 THEN 'x' END + 1
    CAST(a AS Nullable(String))
    cast(a + 1, 'UInt8')
    CAST(a AS b, 'UInt8')
    CAST(a AS b AS UInt8)
    CAST(a AS Enum8('x' = 1, 'y''z' = -2))
    CAST(a AS Tuple(x UInt8, "y z" Array(Map(String, DateTime64(3, 'Asia/Tokyo')))))
    CAST(a AS AggregateFunction(quantiles(0.5, 0.9), UInt64))
    CAST(a AS JSON(max_dynamic_paths = 8, a.b UInt8, SKIP "c.d", SKIP REGEXP 'x.*'))
    CAST(a AS DOUBLE PRECISION)
    a::UInt8::String || (a + 1)::Int8
    (0.1::Decimal(38, 30), -1::Int8, -a::Int8, '1'::UInt8, [1, 2]::Array(UInt8))
    (a::Array(UInt8))[1]
    d + INTERVAL 1 DAY - INTERVAL '2' hours + INTERVAL a + 1 MONTH + INTERVAL -3 WEEK
    d + INTERVAL '3 minute'
    d + INTERVAL '1 day 2 hours'
    (interval, interval + 1, toIntervalDay(interval))
    (DATE '2024-01-31', TIMESTAMP '2024-01-31 10:00:00', date, timestamp)
    (EXTRACT(YEAR FROM d), extract(day FROM d), EXTRACT(WEEK FROM d), EXTRACT(EPOCH FROM d), extract(s, 'x'))
    (EXTRACT(QUARTER FROM d), EXTRACT(MONTH FROM d), EXTRACT(HOUR FROM d), EXTRACT(MINUTE FROM d), EXTRACT(SECOND FROM d))
    (EXTRACT(DOY FROM d), EXTRACT(ISODOW FROM d), EXTRACT(ISOYEAR FROM d), EXTRACT(MILLISECOND FROM d))
    (SUBSTRING(s FROM 2 FOR 3), substring(s FROM 2), substring(s, 1, 2))
    (TRIM(BOTH 'x' FROM s), trim(LEADING 'ab' FROM s), trim(TRAILING ' ' FROM s), trim(s), ltrim(s))
    (POSITION('a' IN s), position(s, 'a'), position((a IN b), 'x'))
    (DATE_ADD(DAY, 1, d), dateSub(month, 2, d), date_diff(hour, a, b), dateDiff('day', a, b), dateAdd(a, INTERVAL 1 DAY))
    arrayMap(x -> x + 1, a)
    arrayFilter((x, y) -> x > y AND arrayExists(z -> z = x, c), a, b)
    count() + count(*) + COUNT(DISTINCT a, b) + sum(ALL a)
    quantiles(0.5, 0.9)(a) + quantile(0.5)(DISTINCT a)
    sum(a) FILTER (WHERE b > 1) + count(*) FILTER (WHERE c)
    first_value(a) RESPECT NULLS OVER (ORDER BY b) + any(a) IGNORE NULLS
    sum(a) OVER () + sum(a) OVER w + sum(a) OVER (w ORDER BY b)
    sum(a) OVER (PARTITION BY b, c ORDER BY d DESC NULLS FIRST ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)
    sum(a) OVER (ORDER BY d RANGE UNBOUNDED PRECEDING) + sum(a) OVER (ROWS BETWEEN CURRENT ROW AND 2 FOLLOWING)
    ((), (a,), tuple(a), (a, (b, c)), [], [[1], [a]])
    (a[1][b + 1], t.1.2, (a, b).1, f(a).name, m['k'].1, [1, 2][1])
    (j.a.b, j.a.:Int64, j.^a.b, j.a[].b, j.a.:"Array(JSON)".b)
    (a + 1 AS b) * f(c AS d, [e AS g])
    (SELECT 1) + ((SELECT 2) + 1)
    ((SELECT 1) UNION ALL (SELECT 2))
    EXISTS (SELECT 1) AND NOT EXISTS (SELECT 2)
    {p:UInt8} + {q:Array(Nullable(String))}[1]
    (NULL, true, FALSE, "null", "true")
    ('it''s', 'a\'b\\c', '\n\t\r\0\a\b\f\v\e', '\x41\xC3\xA9', '\xFF\xC3', '\%\d\"\/\=', 'é日本😀', '')
    (x'4142', b'0100000101', x'FF', $$a'b\n$$, $tag$ $$ $tag$, ‘curly’)
    ("a b"."c""d", "日本", "a.b", "back\\slash", “curly name”, 5xx, a$b)
    (order, end, key, left, format, "from", "select", left(a, 1), if(a, b, c), array(1), like(a, 'b'), and(a, b))
    a /* one /* nested */ comment */ + 1
  `),
  '`a``b`.`c\\`d`',
  'a -- dashes\n + b # hash\n + c #! bang\n + d // slashes\n',
];

/** Valid ClickHouse queries, one a line. */
export const QUERIES = lines(String.raw`
  SELECT a b, c AS "d e", 1 one FROM db.t x
  SELECT a, FROM t
  SELECT DISTINCT a FROM "my db"."таблица" AS t FINAL
  SELECT DISTINCT ON (a, b) a, c FROM t
  SELECT ALL a FROM t
  SELECT TOP 3 a FROM t
  FROM t SELECT a WHERE b
  SELECT *, t.*, db.t.* FROM db.t
  SELECT * EXCEPT (a, b) REPLACE (c + 1 AS c) APPLY (sum) FROM t
  SELECT * EXCEPT a APPLY toString, * EXCEPT STRICT (b), * EXCEPT ('^x'), * REPLACE a + 1 AS a FROM t
  SELECT COLUMNS('^a') APPLY (x -> x + 1), COLUMNS(a, b) APPLY (quantile(0.5)), t.COLUMNS('b') FROM t
  WITH 1 AS one, (SELECT max(a) FROM t) AS highest, c AS (SELECT 1), x -> x + 1 AS f SELECT f(one) FROM c
  WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r
  WITH c (x, y) AS (SELECT 1, 2), m AS MATERIALIZED (SELECT 1) SELECT * FROM c, m
  SELECT * FROM (SELECT 1, 2) AS s (x, y)
  SELECT * FROM a JOIN b ON a.k = b.k LEFT OUTER JOIN c USING (k, j) RIGHT JOIN d USING k FULL JOIN e ON 1
  SELECT * FROM a ANY LEFT JOIN b USING k LEFT ANY JOIN c USING k GLOBAL ALL INNER JOIN d USING k
  SELECT * FROM a LEFT SEMI JOIN b USING k RIGHT ANTI JOIN c USING k SEMI JOIN d USING k
  SELECT * FROM a ASOF LEFT JOIN b ON a.k = b.k AND a.t >= b.t ASOF JOIN c USING (k, t)
  SELECT * FROM a, b AS x CROSS JOIN c PASTE JOIN (SELECT 1) d
  SELECT * FROM a NATURAL LEFT JOIN b
  SELECT * FROM t ARRAY JOIN a, b AS c LEFT ARRAY JOIN arrayEnumerate(a) AS i JOIN u USING k
  SELECT * FROM t SAMPLE 0.1 PREWHERE a WHERE b
  SELECT * FROM t AS x FINAL SAMPLE 1/10 OFFSET 1/2
  SELECT * FROM numbers(10) n, remote('h', db.t), view(SELECT 1), merge(currentDatabase(), '^a')
  SELECT * FROM mysql('h', 'd', 't', 'u', 'p', SETTINGS connect_timeout = 1)
  SELECT a FROM t GROUP BY ALL
  SELECT a FROM t GROUP BY a, b + 1 AS c WITH TOTALS HAVING count() > 1
  SELECT a FROM t GROUP BY ROLLUP(a, b)
  SELECT a FROM t GROUP BY a, b WITH CUBE WITH TOTALS
  SELECT grouping(a) FROM t GROUP BY GROUPING SETS ((a, b), (a), b, ())
  SELECT count() FROM t WITH TOTALS
  SELECT rank() OVER w AS r FROM t WINDOW w AS (PARTITION BY a), v AS (w ORDER BY b) QUALIFY r = 1
  SELECT a FROM t ORDER BY a ASC, b DESCENDING NULLS LAST, c COLLATE 'tr'
  SELECT a FROM t ORDER BY ALL DESC
  SELECT a FROM t ORDER BY a WITH FILL FROM 1 TO 10 STEP 2, d WITH FILL STEP INTERVAL 1 DAY INTERPOLATE (b AS b + 1, c)
  SELECT a FROM t ORDER BY a WITH FILL STALENESS 3 INTERPOLATE
  SELECT a FROM t LIMIT 1, 2 BY a, b LIMIT 3, 4
  SELECT a FROM t LIMIT 2 OFFSET 1 BY a LIMIT 5
  SELECT a FROM t LIMIT 2 BY ALL
  SELECT a FROM t ORDER BY "all" LIMIT 2 BY "all"
  SELECT a FROM t ORDER BY a LIMIT 3 OFFSET 1 WITH TIES
  SELECT a FROM t OFFSET 3
  SELECT a FROM t ORDER BY a OFFSET 1 ROW FETCH FIRST 2 ROWS ONLY
  SELECT a FROM t ORDER BY a FETCH NEXT 2 ROWS WITH TIES
  SELECT a FROM t SETTINGS max_threads = 1, join_algorithm = 'hash', final = true, additional_table_filters = {'t': 'a > 1'}
  SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION DISTINCT SELECT 4
  SELECT 1 UNION ALL (SELECT 2 UNION DISTINCT SELECT 3)
  SELECT 1 INTERSECT SELECT 2 INTERSECT SELECT 3
  SELECT * FROM t EXCEPT DISTINCT SELECT * FROM u
  SELECT * FROM ((SELECT 1) UNION ALL (SELECT 2 LIMIT 1)) WHERE a IN (WITH 1 AS x SELECT x)
  SELECT toStartOfHour(ts) AS hour, site, uniqState(user_id) AS users, sumIf(amount, status = 'paid') AS paid FROM shop.events WHERE ts >= now() - toIntervalDay(3) GROUP BY hour, site
  SELECT level, count() FROM (SELECT id, windowFunnel(3600, 'strict_order')(ts, e = 'view', e = 'buy') AS level FROM t GROUP BY id) GROUP BY level ORDER BY level
  SELECT ResourceAttributes['service.name'] AS service, Events.Name[1], JSONExtract(Body, 'a', 'Tuple(x Int8)').x FROM otel.traces WHERE has(mapKeys(SpanAttributes), 'http.url')
  SELECT argMax(price, ts) - argMin(price, ts), quantilesTDigestMerge(0.5, 0.99)(q)[2], dictGetOrDefault('db.d', ('a', 'b'), toUInt64(id), ('', 0)).1 FROM t
  SELECT a, lagInFrame(b, 1, 0) OVER (PARTITION BY a ORDER BY ts ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM t LIMIT 1 BY a
  SELECT * FROM t WHERE (a, b) GLOBAL NOT IN (SELECT a, max(b) FROM u GROUP BY a) AND d BETWEEN '2024-01-01' AND today() - 1
  SELECT * FROM db.by_site(site = 'a', since = today() - 1) AS v
  SELECT * FROM s3('https://bucket.example/*.csv', 'CSV', 'a UInt8') WHERE _file LIKE '%x'
  SELECT 1 EXCEPT SELECT 2 UNION ALL SELECT 3
  WITH 1 AS x SELECT x UNION ALL SELECT x + 1 ORDER BY 1 LIMIT 1
`);
