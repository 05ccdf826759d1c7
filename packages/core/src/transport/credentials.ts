import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { ConnectionError } from '../errors/connection-error.ts';
import { messageOf, printable } from '../errors/text.ts';
import { CredentialSource } from './credential-source.ts';
import type { KubeConfigLike } from './kube-config-like.ts';

type TlsOptions = Pick<
  RequestOptions,
  'ca' | 'cert' | 'key' | 'pfx' | 'passphrase' | 'servername' | 'rejectUnauthorized'
> & { allowPartialTrustChain?: boolean };

export interface Credentials {
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly tls: TlsOptions;
  /** Equal for equal TLS material. */
  readonly tlsIdentity: string;
  /** KubeConfig's own agent, which does not pool. Only SOCKS proxies need it. */
  readonly borrowedAgent: Agent | undefined;
}

// KubeConfig reads files on every call. A 401, or the expiry of a plugin's credential, ends this time early.
const REUSE_MS = 30_000;
// Long enough for a person to log in. After that, a lookup that hangs no longer holds up new requests.
const MAX_SHARED_LOOKUP_MS = 150_000;
const TLS_FIELDS = ['ca', 'cert', 'key', 'pfx', 'passphrase', 'servername', 'rejectUnauthorized'] as const;

/** Uses KubeConfig's authentication. Concurrent requests share one lookup. */
export class CredentialCache {
  readonly #kubeConfig: KubeConfigLike;
  readonly #source: CredentialSource;
  readonly #server: string;
  readonly #closing = new AbortController();
  #entry:
    | { pending: Promise<Credentials>; value?: Credentials; staleAt: number; expiresAtMs: number }
    | undefined;
  #hasWorked = false;

  constructor(kubeConfig: KubeConfigLike, server: string) {
    this.#kubeConfig = kubeConfig;
    this.#source = new CredentialSource(kubeConfig);
    this.#server = server;
  }

  /** Returns cached credentials without a promise. */
  get(): Credentials | Promise<Credentials> {
    const known = this.#entry;
    if (known && performance.now() < known.staleAt && Date.now() < known.expiresAtMs)
      return known.value ?? known.pending;
    const pending = this.#load().then(
      ({ value, expiresAtMs }) => {
        this.#hasWorked = true;
        Object.assign(entry, { value, expiresAtMs, staleAt: performance.now() + REUSE_MS });
        return value;
      },
      (error: unknown) => {
        entry.staleAt = -Infinity;
        throw error;
      },
    );
    const entry = { pending, staleAt: performance.now() + MAX_SHARED_LOOKUP_MS, expiresAtMs: Infinity };
    this.#entry = entry;
    return pending;
  }

  /** After a 401: new credentials, or nothing if they are the ones that were refused. */
  async replace(refused: Credentials): Promise<Credentials | undefined> {
    if (this.#entry?.value && areSame(this.#entry.value, refused)) {
      this.#entry = undefined;
      this.#source.forget();
    }
    const fresh = await this.get();
    return areSame(fresh, refused) ? undefined : fresh;
  }

  /** Ends a plugin that is still running. */
  close(): void {
    this.#closing.abort();
  }

  async #load(): Promise<{ value: Credentials; expiresAtMs: number }> {
    // Otherwise one cluster's token would be sent to another.
    if (this.#kubeConfig.getCurrentCluster()?.server !== this.#server) {
      throw new Error(
        'The KubeConfig now points at another cluster. Give each client a KubeConfig of its own.',
      );
    }
    const { options, expiresAtMs } = await this.#source.read(this.#closing.signal).catch((error: unknown) => {
      // A parser's message quotes the plugin's output, token and all. For that reason it is not the `cause`.
      const detail =
        error instanceof SyntaxError ? 'the exec plugin did not print valid JSON' : messageOf(error);
      throw credentialError(printable(detail.trim().replace(/\.$/, '')), this.#hasWorked);
    });
    const tls: TlsOptions = Object.fromEntries(
      TLS_FIELDS.filter((field) => options[field] !== undefined).map((field) => [field, options[field]]),
    );
    // As in kubectl, the kubeconfig's authority may be an intermediate one.
    if (tls.ca) tls.allowPartialTrustChain = true;
    const borrowedAgent = typeof options.agent === 'object' ? options.agent : undefined;
    const value = { headers: readHeaders(options), tls, tlsIdentity: JSON.stringify(tls), borrowedAgent };
    return { value, expiresAtMs };
  }
}

function areSame(a: Credentials, b: Credentials): boolean {
  return a.tlsIdentity === b.tlsIdentity && a.headers['authorization'] === b.headers['authorization'];
}

function readHeaders({ headers: given, auth }: RequestOptions): Credentials['headers'] {
  const headers: Record<string, string | string[]> = {};
  if (auth) headers['authorization'] = `Basic ${Buffer.from(auth).toString('base64')}`;
  for (const [name, value] of Object.entries(given ?? {})) {
    const encode = (one: unknown): string => {
      // Token files often end in a newline. Node writes headers as Latin-1, and the server reads UTF-8.
      const text = Buffer.from(String(one).trim()).toString('latin1');
      if (!/[^\t\x20-\x7e\x80-\xff]/.test(text)) return text;
      throw credentialError(
        `the value for the ${name} header holds a line break or another illegal character`,
      );
    };
    headers[name.toLowerCase()] = Array.isArray(value) ? value.map(encode) : encode(value);
  }
  return headers;
}

/** A source that has worked before is set up correctly, so its failure is retryable. `isTransient` reads the cause. */
function credentialError(detail: string, retryable = false): ConnectionError {
  return new ConnectionError(
    `Could not get credentials: ${detail}. Check the kubeconfig's current context.`,
    {
      code: 'ECREDENTIALS',
      requestSent: false,
      cause: retryable
        ? Object.assign(new Error('The credentials could not be renewed.'), { code: 'EAGAIN' })
        : undefined,
    },
  );
}
