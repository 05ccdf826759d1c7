import { parseArgs, type ParseArgsConfig } from 'node:util';
import { checkChoice, quote } from '@keelson/core/toolkit';
import { LEVELS } from '../logging.ts';
import type { ManifestsOptions } from './manifests-for.ts';

export const USAGE = `Usage: [flags]                         Runs the operator.
       deploy --image IMAGE [flags]     Installs or upgrades it, unless a CRD would lose stored data.
       manifests --image IMAGE [flags]  Prints its install.

  --namespace NAME        Its own namespace. Default: that of the pod or context; for an install, a new one.
  --watch-namespace NAME  Watches only this namespace. Repeat it for more.

To run or deploy:
  --kubeconfig FILE, --context NAME  As in kubectl.
  --allow-data-loss   Lets deploy or --apply-crds write a CRD that loses stored data.

To run:
  --installed         Elects a leader, serves probes, and registers its Service for webhooks. Default in a pod.
  --host ADDRESS      Where to listen. Default: every interface in a pod, and otherwise 127.0.0.1.
  --port PORT         For /healthz, /readyz and /metrics. Default: 8080 if installed, and otherwise none.
  --webhook-port PORT Default: that of --webhook-url, or 9443.
  --webhook-url URL   Where the API server reaches this process. Webhooks are registered while it runs.
  --apply-crds        Applies the CRDs first, as deploy does.
  --log-level LEVEL   debug, info (the default), warn or error.

For deploy and manifests:
  --image IMAGE
  --replicas COUNT    Default: 2 with webhooks, and otherwise 1.
`;

export interface ClusterFlags {
  path: string | undefined;
  context: string | undefined;
  allowDataLoss: boolean;
}

export interface RunFlags extends ClusterFlags {
  namespace: string | undefined;
  watchNamespaces: string[] | undefined;
  isInstalled: boolean;
  host: string | undefined;
  port: number | undefined;
  webhookPort: number | undefined;
  webhookUrl: string | undefined;
  appliesCrds: boolean;
  logLevel: (typeof LEVELS)[number];
}

const text = { type: 'string' } as const;
const SHARED = { namespace: text, 'watch-namespace': { type: 'string', multiple: true } } as const;
const INSTALL = { ...SHARED, image: text, replicas: text } as const;
const CLUSTER = { kubeconfig: text, context: text, 'allow-data-loss': { type: 'boolean' } } as const;

type Values<Options extends ParseArgsConfig['options']> = ReturnType<
  typeof parseArgs<{ options: Options }>
>['values'];

export function readManifestsFlags(args: string[]): ManifestsOptions {
  return toInstall(parseArgs({ args, options: INSTALL }).values);
}

export function readDeployFlags(args: string[]): ManifestsOptions & ClusterFlags {
  const { values } = parseArgs({ args, options: { ...INSTALL, ...CLUSTER } });
  refuseEmpty(values);
  return { ...toInstall(values), ...toCluster(values) };
}

function toCluster(values: Values<typeof CLUSTER>): ClusterFlags {
  return {
    path: values.kubeconfig,
    context: values.context,
    allowDataLoss: values['allow-data-loss'] === true,
  };
}

function toInstall(values: Values<typeof INSTALL>): ManifestsOptions {
  if (!values.image) throw new TypeError('Name the image, as in --image example.com/operator:1.0.0.');
  return {
    image: values.image,
    namespace: values.namespace,
    watchNamespaces: values['watch-namespace'],
    replicas: toInteger('replicas', values.replicas),
  };
}

export function readRunFlags(args: string[]): RunFlags {
  const { values } = parseArgs({
    args,
    options: {
      ...SHARED,
      ...CLUSTER,
      installed: { type: 'boolean', default: false },
      host: text,
      port: text,
      'webhook-port': text,
      'webhook-url': text,
      'apply-crds': { type: 'boolean', default: false },
      'log-level': { type: 'string', default: 'info' },
    },
  });
  refuseEmpty(values);
  checkChoice('--log-level', values['log-level'], LEVELS);
  const webhookUrl = values['webhook-url'];
  if (webhookUrl && !(URL.canParse(webhookUrl) && webhookUrl.startsWith('https://')))
    throw new TypeError('--webhook-url must look like https://127.0.0.1:9443.');
  return {
    ...toCluster(values),
    namespace: values.namespace,
    watchNamespaces: values['watch-namespace'],
    isInstalled: values.installed,
    host: values.host,
    port: toInteger('port', values.port),
    webhookPort: toInteger('webhook-port', values['webhook-port']),
    webhookUrl,
    appliesCrds: values['apply-crds'],
    logLevel: values['log-level'] as RunFlags['logLevel'],
  };
}

/** An unset shell variable must not mean another cluster, or every interface. */
function refuseEmpty(values: object): void {
  const empty = Object.entries(values).find(([, value]) => value === '');
  if (empty) throw new TypeError(`--${empty[0]} is empty. Give it a value, or leave it out.`);
}

function toInteger(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d+$/.test(value)) return Number(value);
  throw new TypeError(`--${flag} must be a whole number, but is ${quote(value)}.`);
}
