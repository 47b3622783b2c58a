import { literal, sql, type Sql } from '@/lib/sql/template';

export const HISTORY_DAYS = 30;
const USERS = literal(300_000);
const ITEMS = literal(5000);

export const SHOP_TABLES: readonly Sql[] = [
  sql`CREATE DATABASE shop`,
  sql`CREATE TABLE shop.items (item_id UInt32, name String, category LowCardinality(String), price Decimal(10, 2))
      ENGINE = MergeTree ORDER BY item_id COMMENT 'Generated'`,
  sql`INSERT INTO shop.items
      WITH ['Kitchen', 'Outdoor', 'Audio', 'Books', 'Toys', 'Office', 'Garden', 'Clothing'] AS categories,
           1 + least(cityHash64(number, 1) % 8, cityHash64(number, 2) % 8) AS category
      SELECT number, concat(categories[category], ' item ', toString(number)), categories[category],
             (499 + cityHash64(number, 3) % (2000 + category * 900)) / 100
      FROM numbers(${ITEMS})`,
  sql`CREATE TABLE shop.users (user_id UInt32, email String, country LowCardinality(String), plan LowCardinality(String))
      ENGINE = MergeTree ORDER BY user_id COMMENT 'Generated'`,
  sql`INSERT INTO shop.users
      SELECT number, concat('user', toString(number), '@shop.example'),
             ['US', 'DE', 'GB', 'FR', 'JP', 'BR', 'IN', 'CA', 'AU', 'SE'][1 + least(cityHash64(number, 4) % 10, cityHash64(number, 5) % 10)],
             multiIf(number % 20 = 0, 'business', number % 5 = 0, 'plus', 'free')
      FROM numbers(${USERS})`,
  sql`CREATE TABLE shop.events (
        time DateTime, user_id UInt32, item_id UInt32, type LowCardinality(String), device LowCardinality(String), quantity UInt8
      ) ENGINE = MergeTree PARTITION BY toDate(time) ORDER BY (type, time)
      TTL time + INTERVAL 60 DAY SETTINGS ttl_only_drop_parts = 1 COMMENT 'Generated'`,
  sql`CREATE TABLE shop.orders (
        time DateTime, order_id UInt64, user_id UInt32, total Decimal(12, 2), discount String, status LowCardinality(String)
      ) ENGINE = MergeTree PARTITION BY toDate(time) ORDER BY time
      TTL time + INTERVAL 60 DAY SETTINGS ttl_only_drop_parts = 1 COMMENT 'Generated'`,
];

/** The seconds in [from, to) at which something happens, `share` of them at the peak, with daily and weekly waves. */
function moments(from: number, to: number, share: number): Sql {
  return sql`(
    SELECT toDateTime(number) AS time, number AS seed FROM numbers(${literal(from)}, ${literal(to - from)})
    WHERE cityHash64(number, 0) % 10000 / 10000 < ${literal(share)}
      * (0.7 - 0.3 * cos(2 * pi() * (number % 86400 / 86400 - 0.15)))
      * (if(toDayOfWeek(time) > 5, 0.9, 0.75) + cityHash64(toDate(time)) % 10 / 100))`;
}

/** The events of a span of Unix seconds. History and live traffic both come from here, so they join without a step. */
export function insertEvents(from: number, to: number, salt = 0): Sql {
  const roll = (n: number): Sql => sql`cityHash64(seed, ${literal(salt * 10 + n)})`;
  return sql`INSERT INTO shop.events
    SELECT time, ${roll(1)} % ${USERS}, least(${roll(2)} % ${ITEMS}, ${roll(3)} % ${ITEMS}),
           multiIf(${roll(4)} % 100 < 72, 'view', ${roll(4)} % 100 < 92, 'cart', 'purchase'),
           multiIf(${roll(5)} % 100 < 55, 'phone', ${roll(5)} % 100 < 90, 'desktop', 'tablet'), 1 + ${roll(6)} % 3
    FROM ${moments(from, to, 1)}`;
}

export function insertOrders(from: number, to: number): Sql {
  return sql`INSERT INTO shop.orders
    SELECT time, seed, cityHash64(seed, 1) % ${USERS}, (900 + cityHash64(seed, 2) % 15000) / 100,
           ['0', '0', '0', '5', '10', '15'][1 + cityHash64(seed, 3) % 6], if(cityHash64(seed, 4) % 40 = 0, 'refunded', 'paid')
    FROM ${moments(from, to, 0.08)}`;
}
