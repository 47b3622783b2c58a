import { Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_RATE_LIMIT } from '@/lib/api/pacer';
import manifest from '@/package.json';
import type { ApplyOptions } from './apply';
import type { BackupOptions } from './backup';
import type { ExportOptions } from './export';
import type { LintOptions } from './lint';
import type { RestoreOptions } from './restore';
import type { ServeOptions } from './serve';
import type { StatusOptions } from './status';
import { stopSignal } from './stop-signal';
import { complaint } from './terminal';
import type { VerifyCommandOptions } from './verify';

const CLICKHOUSE_URL = 'http(s)://user:password@host:port';

/** A flag that can also be given as a VIEWKEEPER_* variable. */
function flag(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const variable = `VIEWKEEPER_${option.name().toUpperCase().replaceAll('-', '_')}`;
  // Commander takes any value of a switch's variable for "on", and an empty one for a value.
  const off = option.isBoolean() ? /^(|0|false|no|off)$/i : /^$/;
  if (off.test(process.env[variable] ?? '')) Reflect.deleteProperty(process.env, variable);
  return option.env(variable);
}

function clusterFlag(): Option {
  return flag('--cluster <name>', 'a cluster of that server, to read the logs and state of all its nodes').argParser(
    (text) => {
      if (text.trim() !== '' && text.length <= 255) return text;
      throw new InvalidArgumentError('Give a name from system.clusters.');
    },
  );
}

function dataDirFlag(): Option {
  return flag('--data-dir <dir>', 'folder for the store and the demo').default('.viewkeeper');
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a whole number up to 65535.');
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It is a whole number from ${least} to ${most}.`);
  };
}

function parseIds(text: string): string[] {
  const ids = text.split(',').map((id) => id.trim());
  if (ids.every((id) => /^[\w-]+$/.test(id))) return ids;
  throw new InvalidArgumentError('Write them as partition_id in system.parts has them, such as 202401,202402.');
}

function parsePublicUrl(text: string): string {
  if (/^https?:\/\/[^/?#@]+\/?$/i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError('Write it as https://host or https://host:port, without a path.');
}

export const program = new Command('viewkeeper')
  .description(manifest.description)
  .version(manifest.version)
  .configureOutput({ outputError: (text, write) => write(complaint(text)) })
  .exitOverride();

// Commands load their code when they run, so that `status` starts without Next or the store.
program
  .command('serve')
  .description('Run the console and its worker. With no connection, run the demo')
  .addOption(flag('--port <number>', 'port to listen on').default(3000).argParser(parsePort))
  .addOption(flag('--host <address>', 'address to listen on').default('127.0.0.1'))
  .addOption(dataDirFlag())
  .addOption(flag('--clickhouse <url>', `the connection "default": ${CLICKHOUSE_URL}`))
  .addOption(clusterFlag())
  .addOption(flag('--allow-writes', 'allow refreshes and rollups on that connection').default(false))
  .addOption(
    flag('--public-url <url>', 'the address that people use, if it is a host name or a proxy').argParser(
      parsePublicUrl,
    ),
  )
  .addOption(flag('--trusted-proxies <list>', 'addresses and ranges whose X-Forwarded-For is believed'))
  .addOption(
    flag('--rate-limit <number>', 'requests a second for each member or token; 0 for no limit')
      .default(DEFAULT_RATE_LIMIT)
      .argParser(wholeNumber(0, 1_000_000)),
  )
  .addOption(flag('--oidc-issuer <url>', 'the OpenID Connect provider, for single sign-on'))
  .addOption(flag('--oidc-client-id <id>', "Viewkeeper's client id at that provider"))
  .addOption(flag('--oidc-client-secret <secret>', 'its secret, which is safer in the variable'))
  .addOption(flag('--oidc-name <name>', 'what the sign-in button calls the provider'))
  .addOption(flag('--sign-in-link', "print the built-in admin's link even if the team has an admin").default(false))
  .addOption(
    flag('--drain-seconds <seconds>', 'how long requests may take to finish after a signal to stop')
      .default(5)
      .argParser(wholeNumber(0, 3600)),
  )
  .addOption(new Option('--dev', 'compile pages as they change').default(false).hideHelp())
  .action(async (options: ServeOptions) => {
    const stop = stopSignal();
    await (await import('./serve')).serve(options, stop);
    // Next keeps handles open that nothing can close.
    process.exit(0);
  });

program
  .command('status')
  .description('Scan once and print the health of every view. Exits with 1 if any is broken, failing or stale')
  .addOption(flag('--clickhouse <url>', CLICKHOUSE_URL).makeOptionMandatory())
  .addOption(clusterFlag())
  .addOption(flag('--json', 'print JSON only').default(false))
  .action(async (options: StatusOptions) => {
    process.exitCode = await (await import('./status')).runStatus(options);
  });

program
  .command('lint')
  .description('Check the views of a server, or those that files define. Exits with 1 if a finding is an error')
  .argument('[files...]', '.sql, .pipe and .datasource files, or folders of them')
  .addOption(flag('--clickhouse <url>', CLICKHOUSE_URL))
  .addOption(clusterFlag())
  .addOption(flag('--json', 'print JSON only').default(false))
  .addOption(flag('--fix', 'pre-filter the joins in the files, which changes no result').default(false))
  .addOption(flag('--time-bound <interval>', 'also bound ASOF joins, as in "7 DAY". Matches beyond it are lost'))
  .addOption(flag('--dry-run', 'print the diff of --fix, and change nothing').default(false))
  .action(async (files: string[], options: LintOptions, command: Command) => {
    // The variable may be set for other commands.
    const unlessOverruled = (name: 'clickhouse' | 'cluster'): string | undefined =>
      files.length > 0 && command.getOptionValueSource(name) === 'env' ? undefined : options[name];
    const server = { clickhouse: unlessOverruled('clickhouse'), cluster: unlessOverruled('cluster') };
    process.exitCode = await (await import('./lint')).runLint(files, { ...options, ...server }, process);
  });

program
  .command('verify')
  .description('Recompute a view from its sources, and compare it with its target. Exits with 1 on drift')
  .argument('<view>', 'DATABASE.VIEW')
  .addOption(flag('--clickhouse <url>', CLICKHOUSE_URL).makeOptionMandatory())
  .addOption(clusterFlag())
  .addOption(flag('--partitions <ids>', "ids of the target's partitions, separated by commas").argParser(parseIds))
  .addOption(flag('--timeout <seconds>', 'how long it may take').default(600).argParser(wholeNumber(1, 86_400)))
  .addOption(
    flag('--samples <count>', 'differing groups to show for each partition')
      .default(10)
      .argParser(wholeNumber(0, 1000)),
  )
  .addOption(flag('--json', 'print JSON only').default(false))
  .action(async (view: string, options: VerifyCommandOptions) => {
    process.exitCode = await (await import('./verify')).runVerify(view, options, process);
  });

/** A command that asks a running Viewkeeper. */
function clientCommand(name: string): Command {
  return program
    .command(name)
    .addOption(flag('--server <url>', 'the address of Viewkeeper').makeOptionMandatory())
    .addOption(flag('--token <token>', 'an API token, which is safer in the variable'))
    .addOption(flag('--json', 'print JSON only').default(false));
}

clientCommand('export')
  .description('Print datasets, charts, dashboards and managed views as YAML')
  .action(async (options: ExportOptions) => {
    await (await import('./export')).runExport(options, process);
  });

clientCommand('apply')
  .description('Save all that the files define, or nothing if any is wrong. Deletes nothing')
  .argument('<files...>', 'YAML files, folders of them, or - for standard input')
  .addOption(flag('--dry-run', 'show what would change, and change nothing').default(false))
  .action(async (files: string[], options: ApplyOptions) => {
    process.exitCode = await (await import('./apply')).runApply(files, options, process);
  });

program
  .command('backup')
  .description('Copy the store into a new file. The server may be running')
  .argument('<file>', 'such as viewkeeper.db.gz')
  .addOption(dataDirFlag())
  .addOption(flag('--include-secret', 'add the secret that decrypts the stored passwords').default(false))
  .action(async (file: string, options: BackupOptions) => {
    await (await import('./backup')).runBackup(file, options, process);
  });

program
  .command('restore')
  .description('Make a backup the store. The server must be stopped')
  .argument('<file>', 'one that backup wrote')
  .addOption(dataDirFlag())
  .addOption(flag('--replace', 'move a store that is already there aside').default(false))
  .addOption(flag('--without-secret', 'go on although the stored passwords cannot be decrypted').default(false))
  .action(async (file: string, options: RestoreOptions) => {
    await (await import('./restore')).runRestore(file, options, process);
  });
