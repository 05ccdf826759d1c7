import { networkInterfaces } from 'node:os';
import {
  connect,
  type ConnectedClient,
  type ConnectOptions,
  isForbidden,
  type KubeClient,
  Leases,
  type Logger,
  messageOf,
} from '@keelson/core';
import { stringifyYaml } from '@keelson/core/toolkit';
import { standardError } from '../logging.ts';
import { applyCrds, deploy } from './deploy.ts';
import {
  type ClusterFlags,
  readDeployFlags,
  readManifestsFlags,
  readRunFlags,
  type RunFlags,
  USAGE,
} from './flags.ts';
import { crdsOf, type Manifest, manifestsFor } from './manifests-for.ts';
import { installedWebhooks, OperatorManager, type WebhookSettings } from './operator-manager.ts';
import { checkOperator, HTTP_PORT, type Operator } from './operator.ts';

export interface RunOperatorOptions extends ConnectOptions {
  /** The command line. Default: that of the process. */
  args?: readonly string[] | undefined;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/**
 * The whole `main` of an operator, in a pod and on a laptop. It reads the command line (see `--help`), connects, runs
 * until SIGINT or SIGTERM, and resolves after a clean stop. On a failure it ends the process with code 1, and on a
 * bad command line with 2. With the argument `deploy` it installs the operator instead, and with `manifests` it prints
 * that install.
 *
 * @example
 * await runOperator({ name: 'website-operator', crds: [crdFor(Websites)], setup: addWebsiteController });
 */
export async function runOperator(operator: Operator, options: RunOperatorOptions = {}): Promise<void> {
  checkOperator(operator);
  const { args = process.argv.slice(2), ...connectOptions } = options;
  let flags: RunFlags;
  try {
    if (args.includes('--help')) return void process.stdout.write(USAGE);
    if (args[0] === 'manifests') {
      const manifests = manifestsFor(operator, readManifestsFlags(args.slice(1)));
      return void process.stdout.write(await stringifyYaml(manifests));
    }
    if (args[0] === 'deploy') {
      const deployFlags = readDeployFlags(args.slice(1));
      return await runDeploy(operator, manifestsFor(operator, deployFlags), deployFlags, connectOptions);
    }
    flags = readRunFlags([...args]);
  } catch (error) {
    process.stderr.write(`${operator.name}: ${messageOf(error)}\nSee --help.\n`);
    return process.exit(2);
  }

  const logger = options.logger ?? standardError(flags.logLevel);
  const stop = new AbortController();
  // A repeated signal does not cut the stop short: npm and `node --watch` each pass one Ctrl-C on again.
  const onSignal = (): void => stop.abort();
  for (const name of STOP_SIGNALS) process.on(name, onSignal);
  try {
    const { path = options.path, context = options.context } = flags;
    const client = await connect({ userAgent: operator.name, ...connectOptions, path, context, logger });
    await run(operator, flags, { client, logger, signal: stop.signal });
  } catch (error) {
    if (stop.signal.aborted && error === stop.signal.reason) return;
    logger.error({ err: error }, 'The operator failed');
    // After a lost lease, nothing in this process may go on working.
    process.exit(1);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, onSignal);
  }
}

async function runDeploy(
  { name }: Operator,
  manifests: readonly Manifest[],
  flags: ClusterFlags,
  options: ConnectOptions,
): Promise<void> {
  const { path = options.path, context = options.context, allowDataLoss } = flags;
  const onWarning = (warning: string): void => void process.stderr.write(`Warning: ${warning}\n`);
  try {
    const client = await connect({ userAgent: name, onWarning, ...options, path, context });
    process.stdout.write(`Deploying ${name} to ${client.context.server}\n`);
    for await (const object of deploy(client, manifests, { name, allowDataLoss }))
      process.stdout.write(`Applied ${object}\n`);
    client.close();
  } catch (error) {
    process.stderr.write(`${name}: ${messageOf(error)}\n`);
    process.exit(1);
  }
}

async function run(
  operator: Operator,
  flags: RunFlags,
  { client, logger, signal }: { client: ConnectedClient; logger: Logger; signal: AbortSignal },
): Promise<void> {
  const { name } = operator;
  const { inCluster, server } = client.context;
  const isInstalled = flags.isInstalled || inCluster;
  const { namespace = client.context.namespace, port = isInstalled ? HTTP_PORT : undefined } = flags;
  const host = flags.host ?? (inCluster ? everyInterface() : '127.0.0.1');
  logger.info({ context: client.context.name, server }, `Starting ${name}`);

  const leaseNamespace = isInstalled ? namespace : await findInstall(client, name, signal);
  if (leaseNamespace && !isInstalled) {
    logger.warn(
      { namespace: leaseNamespace },
      'The operator is installed in this cluster, so this process waits for its Lease. Scale its Deployment to 0 to take over',
    );
  }
  const http = port === undefined ? undefined : { host, port };
  const webhooks = webhooksFor(flags, { name, namespace, host, isInstalled });
  const manager = new OperatorManager(operator, {
    client,
    logger,
    namespaces: flags.watchNamespaces,
    leaderElection: leaseNamespace
      ? { ...operator.leaderElection, namespace: leaseNamespace, name }
      : undefined,
    health: http,
    metrics: http,
    webhooks,
  });
  if (manager.webhookServer && !webhooks)
    logger.warn({}, 'Webhooks are not served. If the API server can reach this process, pass --webhook-url');
  if (flags.appliesCrds) {
    if (!flags.webhookUrl && manager.webhookServer?.convertedCrds.length)
      throw new Error(
        'A CRD of this operator needs its conversion webhook. Pass --webhook-url with --apply-crds.',
      );
    const conversion = { url: `${flags.webhookUrl?.replace(/\/$/, '')}/convert` };
    const crds = crdsOf(operator, manager.webhookServer, conversion);
    await applyCrds(client, crds, { name, allowDataLoss: flags.allowDataLoss, signal });
  }
  await manager.run({ signal });
}

function webhooksFor(
  { webhookUrl, webhookPort }: RunFlags,
  {
    name,
    namespace,
    host,
    isInstalled,
  }: { name: string; namespace: string; host: string; isInstalled: boolean },
): WebhookSettings | undefined {
  if (!webhookUrl)
    return isInstalled ? { ...installedWebhooks(name, namespace, webhookPort), host } : undefined;
  const port = webhookPort ?? Number(new URL(webhookUrl).port || 443);
  const at = { host, reachedAt: { url: webhookUrl } };
  if (isInstalled) return { ...installedWebhooks(name, namespace, port), ...at };
  // Names of its own leave the configurations and the certificate of an install alone.
  return { ...installedWebhooks(`${name}-local`, namespace, port), ...at, register: 'temporary' };
}

/** `::` also takes IPv4, but cannot be bound where IPv6 is off. */
function everyInterface(): string {
  const addresses = Object.values(networkInterfaces()).flat();
  return addresses.some((address) => address?.family === 'IPv6') ? '::' : '0.0.0.0';
}

/** The namespace in which the operator is installed, so that a run on a laptop does not fight its leader. */
async function findInstall(
  client: KubeClient,
  name: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  // Who may not look everywhere may still see the default namespace of an install.
  for (const namespace of [undefined, name]) {
    try {
      const { items } = await client.list(Leases, {
        namespace,
        fieldSelector: { 'metadata.name': name },
        signal,
      });
      return items[0]?.metadata?.namespace;
    } catch (error) {
      if (!isForbidden(error)) throw error;
    }
  }
  return undefined;
}
