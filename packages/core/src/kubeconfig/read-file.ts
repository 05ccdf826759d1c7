import { basename } from 'node:path';
import type { Context } from '@kubernetes/client-node';
import { messageOf, quote } from '../errors/text.ts';
import { parseYaml } from '../objects/yaml.ts';
import { fs } from '../built-in-modules.ts';
import type { ClusterEntry, Entries, ExecConfig, UserEntry } from './entries.ts';
import { fileError, Section } from './section.ts';

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** The entries of one file, or `undefined` if it does not exist. */
export async function readKubeconfigFile(file: string): Promise<Entries | undefined> {
  const bytes = await readBytes(file);
  if (!bytes) return undefined;
  // As in kubectl, the last of a repeated key wins, and only the first document counts.
  const [document] = await parseYaml(bytes, { repeatedKeys: true }).catch((error: unknown) => {
    throw fileError(file, messageOf(error));
  });
  const root = new Section(file, '', document?.value);
  const [kind = 'Config', apiVersion = 'v1'] = [root.string('kind'), root.string('apiVersion')];
  if (kind !== 'Config' || apiVersion !== 'v1')
    throw fileError(file, `it holds a ${quote(kind)} of ${quote(apiVersion)}, not a Config of v1`);
  return {
    clusters: readList(root, 'cluster', readCluster),
    users: readList(root, 'user', readUser),
    contexts: readList(root, 'context', readContext),
    currentContext: root.string('current-context') ?? '',
  };
}

async function readBytes(file: string): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  try {
    // A stream, since the file may be a pipe, which has no size.
    for await (const chunk of fs().createReadStream(file, { end: MAX_FILE_BYTES }))
      chunks.push(chunk as Buffer);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    throw fileError(file, `${code}. Check the path and its permissions`);
  }
  const bytes = Buffer.concat(chunks);
  if (bytes.length > MAX_FILE_BYTES) throw fileError(file, 'it is over 64 MiB');
  return bytes;
}

function readList<T>(root: Section, kind: string, read: (name: string, section: Section) => T): T[] {
  const names = new Set<string>();
  return root.sections(`${kind}s`).map((entry) => {
    const name = entry.string('name') ?? '';
    if (names.has(name))
      throw fileError(root.file, `it defines the ${kind} ${quote(name)} twice. Remove one`);
    names.add(name);
    return read(name, entry.section(kind));
  });
}

function readCluster(name: string, cluster: Section): ClusterEntry {
  const address = cluster.string('server')?.replace(/\/$/, '') ?? '';
  const server = address && !address.includes('://') ? `http://${address}` : address;
  const extension = cluster.sections('extensions').find((entry) => entry.string('name') === EXEC_EXTENSION);
  return defined<ClusterEntry>({
    name,
    server,
    caData: cluster.string('certificate-authority-data'),
    caFile: cluster.path('certificate-authority'),
    // client-node refuses plain HTTP without it.
    skipTLSVerify: cluster.boolean('insecure-skip-tls-verify') === true || server.startsWith('http:'),
    tlsServerName: cluster.string('tls-server-name'),
    proxyUrl: cluster.string('proxy-url'),
    disableCompression: cluster.boolean('disable-compression'),
    execConfig: extension?.fields['extension'],
  });
}

function readUser(name: string, user: Section): UserEntry {
  const [extra, provider] = [user.section('as-user-extra'), user.section('auth-provider')];
  return defined<UserEntry>({
    name,
    definedIn: user.file,
    token: user.string('token'),
    // The second spelling is client-node's.
    tokenFile: user.path('tokenFile') ?? (user.string('token') ? undefined : user.path('token-file')),
    certData: user.string('client-certificate-data'),
    certFile: user.path('client-certificate'),
    keyData: user.string('client-key-data'),
    keyFile: user.path('client-key'),
    username: user.string('username'),
    password: user.string('password') ?? (user.string('username') && ''),
    impersonateUser: user.string('as'),
    impersonateUid: user.string('as-uid'),
    impersonateGroups: user.strings('as-groups'),
    impersonateExtra: Object.fromEntries(
      Object.keys(extra.fields).map((key) => [key, extra.strings(key) ?? []]),
    ),
    exec: user.fields['exec'] ? readExec(user.section('exec')) : undefined,
    authProvider: user.fields['auth-provider']
      ? { name: provider.string('name') ?? '', config: provider.section('config').fields }
      : undefined,
  });
}

function readExec(exec: Section): ExecConfig {
  const command = exec.string('command') ?? '';
  return {
    // A bare name is looked up on PATH.
    command: basename(command) === command ? command : exec.path('command')!,
    apiVersion: exec.string('apiVersion'),
    args: exec.strings('args'),
    env: exec
      .sections('env')
      .map((entry) => ({ name: entry.string('name') ?? '', value: entry.string('value') ?? '' })),
    installHint: exec.string('installHint'),
    interactiveMode: exec.string('interactiveMode'),
    provideClusterInfo: exec.boolean('provideClusterInfo'),
  };
}

function readContext(name: string, context: Section): Context {
  return defined<Context>({
    name,
    cluster: context.string('cluster') ?? '',
    user: context.string('user') ?? '',
    namespace: context.string('namespace'),
  });
}

function defined<T>(fields: { [Name in keyof T]: T[Name] | undefined }): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
