import type { RequestOptions } from 'node:https';
import { fs } from '../built-in-modules.ts';
import type { KubeConfigLike } from '../transport/kube-config-like.ts';
import type { ClusterEntry, UserEntry } from './entries.ts';
import { identityHeaders } from './identity.ts';

/** One checked context, in the place of client-node's `KubeConfig`. The transport runs its exec plugin. */
export class ContextConfig implements KubeConfigLike {
  // Not private fields, which the transport's view of this object would lack.
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;

  constructor(cluster: ClusterEntry, user: UserEntry) {
    this.cluster = cluster;
    this.user = user;
  }

  getCurrentCluster(): ClusterEntry {
    return this.cluster;
  }

  getCurrentUser(): UserEntry {
    return this.user;
  }

  /** Reads the files on every call, since they rotate. */
  async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    const { cluster, user } = this;
    Object.assign(options, {
      ca: await readPem(cluster.caFile, cluster.caData),
      cert: await readPem(user.certFile, user.certData),
      key: await readPem(user.keyFile, user.keyData),
      servername: cluster.tlsServerName,
      rejectUnauthorized: cluster.skipTLSVerify ? false : undefined,
      auth: user.username && `${user.username}:${user.password}`,
      headers: await identityHeaders(user),
    });
  }
}

async function readPem(file: string | undefined, base64: string | undefined): Promise<Buffer | undefined> {
  if (file) return fs().promises.readFile(file);
  return base64 ? Buffer.from(base64, 'base64') : undefined;
}
