import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { ConnectionError } from '../errors/connection-error.ts';
import { messageOf, printable } from '../errors/text.ts';

/** What we use of client-node's `KubeConfig`. Structural, so that both of its majors fit. */
export interface KubeConfigLike {
  getCurrentCluster(): { readonly server: string; readonly proxyUrl?: string | undefined } | null;
  applyToHTTPSOptions(options: RequestOptions): Promise<void>;
}

type TlsOptions = Pick<
  RequestOptions,
  'ca' | 'cert' | 'key' | 'pfx' | 'passphrase' | 'servername' | 'rejectUnauthorized'
>;

export interface Credentials {
  readonly headers: Readonly<Record<string, string>>;
  readonly tls: TlsOptions;
  /** Equal for equal TLS material. */
  readonly tlsIdentity: string;
  /** KubeConfig's own agent, which does not pool. Only SOCKS proxies need it. */
  readonly borrowedAgent: Agent | undefined;
}

// KubeConfig reads files, or starts a plugin, on every call. A 401 ends this time early.
const REUSE_MS = 30_000;
const TLS_FIELDS = ['ca', 'cert', 'key', 'pfx', 'passphrase', 'servername', 'rejectUnauthorized'] as const;

/** Borrows KubeConfig's authentication. Concurrent requests share one lookup. */
export class CredentialCache {
  readonly #kubeConfig: KubeConfigLike;
  readonly #server: string;
  #entry: { pending: Promise<Credentials>; value?: Credentials; startedAt: number } | undefined;

  constructor(kubeConfig: KubeConfigLike, server: string) {
    this.#kubeConfig = kubeConfig;
    this.#server = server;
  }

  get(): Promise<Credentials> {
    if (this.#entry && performance.now() - this.#entry.startedAt < REUSE_MS) return this.#entry.pending;
    const pending = this.#load();
    this.#entry = { pending, startedAt: performance.now() };
    const entry = this.#entry;
    pending.then(
      (value) => (entry.value = value),
      () => (entry.startedAt = -Infinity),
    );
    return pending;
  }

  /** After a 401: new credentials, or nothing if they are the ones that were refused. */
  async replace(refused: Credentials): Promise<Credentials | undefined> {
    if (this.#entry?.value === refused) this.#entry = undefined;
    const fresh = await this.get();
    const same =
      fresh.tlsIdentity === refused.tlsIdentity &&
      fresh.headers['authorization'] === refused.headers['authorization'];
    return same ? undefined : fresh;
  }

  async #load(): Promise<Credentials> {
    // Otherwise one cluster's token would be sent to another.
    if (this.#kubeConfig.getCurrentCluster()?.server !== this.#server) {
      throw new Error(
        'The KubeConfig now points at another cluster. Give each client a KubeConfig of its own.',
      );
    }
    const options: RequestOptions = {};
    try {
      await this.#kubeConfig.applyToHTTPSOptions(options);
    } catch (error) {
      // A parser's message quotes the plugin's output, token and all. For that reason there is no `cause`.
      const detail =
        error instanceof SyntaxError ? 'the exec plugin did not print valid JSON' : messageOf(error);
      throw credentialError(printable(detail.trim()));
    }
    const tls: TlsOptions = Object.fromEntries(
      TLS_FIELDS.filter((field) => options[field] !== undefined).map((field) => [field, options[field]]),
    );
    const borrowedAgent = typeof options.agent === 'object' ? options.agent : undefined;
    return { headers: readHeaders(options), tls, tlsIdentity: JSON.stringify(tls), borrowedAgent };
  }
}

function readHeaders({ headers: given, auth }: RequestOptions): Record<string, string> {
  const headers: Record<string, string> = {};
  if (auth) headers['authorization'] = `Basic ${Buffer.from(auth).toString('base64')}`;
  for (const [name, value] of Object.entries(given ?? {})) {
    // Token files often end in a newline.
    const text = String(value).trim();
    if (/[^\t\x20-\x7e\x80-\xff]/.test(text)) {
      throw credentialError(
        `the value for the ${name} header holds a line break or another illegal character`,
      );
    }
    headers[name.toLowerCase()] = text;
  }
  return headers;
}

function credentialError(detail: string): ConnectionError {
  return new ConnectionError(
    `Could not get credentials: ${detail}. Check the kubeconfig's current context.`,
    {
      code: 'ECREDENTIALS',
      requestSent: false,
    },
  );
}
