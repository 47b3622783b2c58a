import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { program } from '@/lib/cli/program';
import { ROUTE_TABLE } from '@/testing/route-table';

const read = (file: string) => readFileSync(file, 'utf8');
const found = (text: string, pattern: RegExp) => [...new Set([...text.matchAll(pattern)].map(([, it = '']) => it))];
const below = (folder: string, name: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => name.test(file) && !file.includes('generated'))
    .map((file) => path.join(folder, file));

const PAGES = ['README.md', ...below('docs', /\.md$/)];
const SOURCES = ['app', 'bench', 'components', 'e2e', 'lib', 'scripts', 'testing'].flatMap((folder) =>
  below(folder, /\.(tsx?|mjs)$/),
);
const PRODUCT = SOURCES.filter((file) => file.startsWith('lib') && !file.includes('.test.'));

const prose = (page: string) => read(page).replace(/^```[^]*?^```/gm, '');
const linksOf = (page: string) => found(prose(page).replace(/`[^`]*`/g, ''), /\]\((?!https?:)([^)]+)\)/g);
const fileOf = (page: string, link: string) =>
  link.startsWith('#') ? page : path.join(path.dirname(page), link.replace(/#.*/, ''));

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  found(prose(page), /^#+ (.+)$/gm).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function resolves(file: string, link: string): boolean {
  const anchor = link.split('#')[1];
  return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

test('every link in the docs leads to a file and a heading', () => {
  const dead = PAGES.flatMap((page) =>
    linksOf(page)
      .filter((link) => !resolves(fileOf(page, link), link))
      .map((link) => `${page}: ${link}`),
  );
  expect(dead).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map((link) => fileOf('README.md', link));
  expect(linked).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test('every page that the source names exists', () => {
  const named = found(SOURCES.map(read).join('\n'), /(?<![\w:]\/)\b(docs\/[\w/-]+\.md(?:#[\w-]+)?)/g);
  expect(named).toContain('docs/lint-rules.md');
  expect(named.filter((link) => !resolves(fileOf('.', link), link))).toEqual([]);
});

test('the commands, flags and variables are those of the command-line page', () => {
  const manual = read('docs/cli.md');
  const sections = manual.split(/^## /m).slice(1);
  for (const command of program.commands) {
    const section = sections.find((text) => text.split('\n', 1)[0]?.split(' ').includes(command.name())) ?? '';
    const flags = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long);
    expect(found(section, /`(--[a-z-]+)/g), command.name()).toEqual(expect.arrayContaining(flags));
  }
  const flags = program.commands.flatMap(({ options }) => options.map(({ long }) => long));
  expect(flags).toEqual(expect.arrayContaining(found(manual, /^\| `(--[a-z-]+)/gm)));

  const variables = found(PRODUCT.map(read).join('\n'), /\benv\.(VIEWKEEPER_\w+)/g);
  expect(found(manual, /^\| `(VIEWKEEPER_\w+)/gm).toSorted()).toEqual(variables.toSorted());
});

test('the API page lists every group of routes', () => {
  const routes = Object.values(ROUTE_TABLE).flatMap((kinds) => Object.values(kinds).flat());
  const groups = routes.map((route) =>
    route
      .replace(/^\w+ /, '')
      .replace('/connections/{connection}/', 'C/')
      .replace('C/views/{id}/', 'V/')
      .split('/', 2)
      .join('/'),
  );
  const listed = found(read('docs/api.md'), /`([CV]?\/[\w-]+)/g);
  expect(groups.filter((group) => !listed.includes(group))).toEqual([]);
});
