import { onAbort } from '../async/on-abort.ts';
import { sleep } from '../async/sleep.ts';
import { startTimer } from '../async/timer.ts';
import { messageOf, quote } from '../errors/text.ts';
import type { ClusterEntry, ExecConfig } from '../kubeconfig/entries.ts';
import { isRecord } from '../objects/json.ts';
import { childProcess, fs, tty } from '../built-in-modules.ts';

const MAX_OUTPUT_BYTES = 1024 * 1024;
const MAX_STDERR_CHARACTERS = 2000;
const UNATTENDED_TIMEOUT_MS = 120_000;
const SECOND_TRY_DELAY_MS = 200;

export interface ExecCredential {
  readonly token: string | undefined;
  readonly certificate: { readonly cert: string; readonly key: string } | undefined;
  /** `Infinity` if the plugin gave no expiry. */
  readonly expiresAtMs: number;
}

interface PluginOptions {
  cluster: ClusterEntry;
  /** Refuse output of another kind or version, as kubectl does. client-node accepts it. */
  strict: boolean;
  signal: AbortSignal;
}

class PluginExitError extends Error {}

/** Gets a credential by the exec credential protocol. No error quotes the plugin's standard output. */
export async function runExecPlugin(
  exec: ExecConfig,
  { cluster, strict, signal }: PluginOptions,
): Promise<ExecCredential> {
  const { apiVersion, interactiveMode = 'IfAvailable', provideClusterInfo } = exec;
  const interactive = interactiveMode !== 'Never' && tty().isatty(0);
  if (strict && interactiveMode === 'Always' && !interactive)
    throw new Error('the exec plugin has interactiveMode Always, but standard input is not a terminal');
  const spec = { ...(provideClusterInfo && { cluster: await describeCluster(cluster) }), interactive };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    ...(apiVersion && { KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }) }),
  };
  const output = await spawnPlugin(exec, env, interactive, signal).catch(async (error: unknown) => {
    // Plugins call cloud APIs, which fail now and then. A person who has cancelled a login is not asked again.
    if (interactive || !(error instanceof PluginExitError)) throw error;
    await sleep(SECOND_TRY_DELAY_MS, { signal });
    return spawnPlugin(exec, env, interactive, signal);
  });
  return parseCredential(output, strict ? apiVersion : undefined);
}

async function describeCluster(cluster: ClusterEntry): Promise<object> {
  const { caFile, caData } = cluster;
  return {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': caFile ? await fs().promises.readFile(caFile, 'base64') : caData,
    'proxy-url': cluster.proxyFromEnvironment ? undefined : cluster.proxyUrl,
    'disable-compression': cluster.disableCompression || undefined,
    config: cluster.execConfig ?? null,
  };
}

function spawnPlugin(
  { command, args, installHint }: ExecConfig,
  env: NodeJS.ProcessEnv,
  interactive: boolean,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  const child = childProcess().spawn(command, args ?? [], {
    env,
    stdio: interactive ? ['inherit', 'pipe', 'inherit'] : ['ignore', 'pipe', 'pipe'],
  });
  const cleanUps: (() => void)[] = [];
  const output = new Promise<string>((resolve, reject) => {
    const describe = (problem: string): string => `the exec plugin "${command}" ${problem}`;
    const stop = (problem: string): void => {
      child.kill('SIGKILL');
      // A process that the plugin started may still hold the pipes.
      child.stdout?.destroy();
      child.stderr?.destroy();
      reject(new Error(describe(problem)));
    };
    cleanUps.push(onAbort(signal, () => stop('was cancelled')));
    if (!interactive)
      cleanUps.push(startTimer(UNATTENDED_TIMEOUT_MS, () => stop('did not finish in 2 minutes')));
    const chunks: Buffer[] = [];
    let bytes = 0;
    let stderr = '';
    child.stdout?.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((bytes += chunk.length) > MAX_OUTPUT_BYTES) stop('printed more than 1 MiB');
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR_CHARACTERS);
      // It may be a link or a code that a person needs in order to log in.
      if (tty().isatty(2)) process.stderr.write(text);
    });
    child.on('error', (error: NodeJS.ErrnoException) => {
      const missing = `was not found (ENOENT)${installHint ? `. ${installHint.trim()}` : ''}`;
      reject(new Error(describe(error.code === 'ENOENT' ? missing : `did not start: ${messageOf(error)}`)));
    });
    child.on('close', (code, signalName) => {
      if (code === 0) return resolve(Buffer.concat(chunks).toString());
      const ending = signalName ? `was ended by ${signalName}` : `exited with code ${code}`;
      reject(new PluginExitError(describe(stderr.trim() ? `${ending}: ${stderr.trim()}` : ending)));
    });
  });
  return output.finally(() => cleanUps.forEach((cleanUp) => cleanUp()));
}

async function parseCredential(output: string, apiVersion: string | undefined): Promise<ExecCredential> {
  const refuse = (problem: string): Error => new Error(`the exec plugin ${problem}`);
  const credential = await parseOutput(output);
  if (!isRecord(credential)) throw refuse('did not print valid JSON');
  if (
    apiVersion &&
    (credential['apiVersion'] !== apiVersion || (credential['kind'] ?? 'ExecCredential') !== 'ExecCredential')
  )
    throw refuse(
      `printed apiVersion ${quote(credential['apiVersion'])} and kind ${quote(credential['kind'])}, not an ExecCredential of ${apiVersion}`,
    );
  const status = isRecord(credential['status']) ? credential['status'] : {};
  const [token, cert, key, expiry] = [
    'token',
    'clientCertificateData',
    'clientKeyData',
    'expirationTimestamp',
  ].map((field) => (typeof status[field] === 'string' && status[field]) || undefined);
  if (!cert !== !key) throw refuse('printed only one of clientCertificateData and clientKeyData');
  if (!token && !cert) throw refuse('printed neither a token nor a client certificate in its status');
  // A time that cannot be read counts as past, so the credential serves once.
  const expiresAtMs = expiry ? Date.parse(expiry) || 0 : Infinity;
  return { token, certificate: cert && key ? { cert, key } : undefined, expiresAtMs };
}

/** kubectl takes YAML too. The parser's own error would quote the output, token and all. */
async function parseOutput(output: string): Promise<unknown> {
  try {
    return output.trimStart().startsWith('{') ? JSON.parse(output) : (await import('js-yaml')).load(output);
  } catch {
    return undefined;
  }
}
