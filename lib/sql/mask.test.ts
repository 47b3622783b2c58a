import { expect, it } from 'vitest';
import { lines } from '@/testing/sql-corpus';
import { maskLiterals, maskSecrets } from './mask';
import { parseSelect } from './parse';

const TABLE_FUNCTIONS = lines(String.raw`
  s3('https://b.example/k', 'S3CR3T', 'S3CR3T', 'CSV', 'a UInt8')
  s3('https://b.example/k', 'S3CR3T', 'S3CR3T', 'S3CR3T')
  s3Cluster('c', 'https://b.example/k', 'S3CR3T', concat('S3CR3T', 'S3CR3T'), 'Parquet')
  s3(collection, url = 'https://b.example/k', secret_access_key = 'S3CR3T', format = 'CSV')
  gcs('https://b.example/k?X-Goog-Signature=S3CR3T&a=1')
  azureBlobStorage('AccountName=a;AccountKey=S3CR3T==;', 'container', 'blob')
  azureBlobStorage('https://a.example', 'container', 'blob', 'S3CR3T', 'S3CR3T', 'CSV')
  url('https://me:S3CR3T@S3CR3T@a.example/x?api_key=S3CR3T', 'CSV', headers('S3CR3T' = 'Bearer S3CR3T'))
  url('https://a.example', headers(Authorization = 'S3CR3T'))
  mysql('h:3306', 'd', 't', 'S3CR3T', 'it''s \' ) S3CR3T')
  PostgreSQL('h', 'd', 't', 'S3CR3T', "S3CR3T", 'public')
  postgresql(collection, password = $$S3CR3T$$)
  remote('h', db.t, 'me', 'S3CR3T')
  remoteSecure('h', 'db', 't', 'S3CR3T', 'S3CR3T')
  remote('h', view(SELECT * FROM mysql('h', 'd', 't', 'S3CR3T', 'S3CR3T')))
  mongodb('mongodb://me:S3CR3T@h/d', 'c', 'a UInt8')
  url('https://S3CR3T@a.example/x', 'CSV')
  odbc('DSN=x;Uid=me;Pwd=S3CR3T', 'd', 't')
  view(SELECT decrypt('aes-256-gcm', body, 'S3CR3T') FROM t)
`);

const hide = (text: string) => text.replace(/'S3CR3T'/g, "'[HIDDEN]'");

it.each(TABLE_FUNCTIONS)('hides the secrets of %s, and leaves SQL that parses', (source) => {
  const masked = maskSecrets(`SELECT 'kept' FROM ${source} WHERE a = 'kept'`);
  expect(masked).not.toContain('S3CR3T');
  expect(masked).toMatch(/^SELECT 'kept' FROM .* WHERE a = 'kept'$/);
  expect(parseSelect(masked).ok).toBe(true);
  expect(maskSecrets(masked)).toBe(masked);
});

it.each(TABLE_FUNCTIONS)('hides the secrets of %s in an error that cuts it anywhere', (source) => {
  for (let length = 0; length <= source.length; length++) {
    const cut = source.slice(0, length);
    // Until its @ arrives, a login in a URL looks like a host and a port.
    if (/:\/\/(me:|S)[^/]*$/.test(cut)) continue;
    expect(maskSecrets(`Table doesn't exist. In scope SELECT * FROM ${cut}`)).not.toContain('S3C');
  }
});

it.each(
  lines(`
    s3('https://b.example/k', 'S3CR3T', 'S3CR3T', 'CSV', 'a UInt8')
    CREATE DICTIONARY d (id UInt64) PRIMARY KEY id SOURCE(MYSQL(USER 'me' PASSWORD 'S3CR3T' DB 'd')) LAYOUT(FLAT())
    SOURCE(HTTP(URL 'https://a.example' HEADERS(HEADER(NAME 'S3CR3T' VALUE 'S3CR3T'))))
    ENGINE = Kafka SETTINGS kafka_topic_list = 't', kafka_sasl_password = 'S3CR3T'
    CREATE DATABASE d ENGINE = MySQL('h', 'd', 'me', 'S3CR3T')
    CREATE USER u IDENTIFIED WITH sha256_password BY 'S3CR3T'
    SETTINGS disk = disk(type = encrypted, path = 'p/', key_hex = 'S3CR3T')
    WITH 'S3CR3T' AS k SELECT concat(a, '-') AS b, hex(encrypt('aes-128-ecb', b, k)) FROM t WHERE c = 'kept'
    WITH unhex('S3CR3T') AS a, 'S3CR3T'::String || 'S3CR3T' AS b SELECT encrypt('aes-128-ecb', '[HIDDEN]') FROM t
    with (select cast('S3CR3T' as String)) as k select hmac('sha256', a, k) from t where 'kept' = b
    SELECT hex(encrypt('aes-128-ecb', 'S3CR3T')) AS c FROM t
    It doesn't exist. In scope WITH 'S3CR3T' AS k SELECT decrypt('aes-128-ecb', a, k) FROM t
  `),
)('hides only the secrets of %s', (text) => {
  expect(maskSecrets(text)).toBe(hide(text));
});

it.each([
  String.raw`Cannot run 'SELECT * FROM mysql(\'h\', \'d\', \'t\', \'me\', \'S3CR3T\')'`,
  String.raw`Cannot run 'SOURCE(MYSQL(PASSWORD \'S3CR3T\'))'`,
  'Cannot connect: host=h user=me password=S3CR3T dbname=d',
  `SETTINGS librdkafka_config = '{"sasl.username": "me", "sasl.password": "S3CR3T"}'`,
  'The server refused the header Authorization: Bearer eyJhbGciOi.S3CR3T',
])('hides the secret in %s', (text) => {
  expect(maskSecrets(text)).not.toContain('S3CR3T');
});

it.each(
  lines(`
    SELECT * FROM s3('https://b.example:9000/k?to=a@b', NOSIGN, 'CSV') WHERE token = 'ETH' AND key = 'a'
    SELECT * FROM s3('https://b.example/k', 'CSVWithNames', 'a String', 'gzip')
    SELECT 'EU' AS region FROM s3('https://b.example/k', NOSIGN, CSV) WHERE auth LIKE 'Bearer %'
    Missing columns: 'password' while processing 'x'. It doesn't exist
  `),
)('leaves %s as it is', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

it.each([
  [
    "SELECT t.1, `a 1`, c2 FROM t WHERE mail = 'a@b' AND n IN (1.5, -0xFF)",
    'SELECT t.1, `a 1`, c2 FROM t WHERE mail = ? AND n IN (?, -?)',
  ],
  ['/* by ann */ SELECT a -- for bob\nFROM t\nWHERE b = $$x$$', 'SELECT a FROM t\nWHERE b = ?'],
  ["SELECT a WHERE b = 'cut sho", 'SELECT a WHERE b = ?'],
  ["SELECT a WHERE b = 'c", 'SELECT a WHERE b = ?'],
])('masks the literals of %j', (text, masked) => {
  expect(maskLiterals(text)).toBe(masked);
});
