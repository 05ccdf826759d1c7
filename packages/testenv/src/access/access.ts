import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createClient, type KubeClient } from '@keelson/core';
import { importClientNode } from '@keelson/core/toolkit';
import type { KubeConfig } from '@kubernetes/client-node';
import type { KeyPair } from './certificates.ts';

/** A client, a `KubeConfig` and a kubeconfig file, all for the same user and server. */
export interface Access {
  readonly client: KubeClient;
  readonly kubeConfig: KubeConfig;
  /** A self-contained file, for `KUBECONFIG` or `kubectl --kubeconfig`. It is deleted on `stop()`. */
  readonly kubeconfigPath: string;
}

export interface Endpoint {
  readonly url: string;
  /** The certificate of the authority that signed the server's, in PEM. */
  readonly ca: string;
}

const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** Writes a kubeconfig into `folder`, and builds a client on it. */
export async function createAccess(
  folder: string,
  { url, ca }: Endpoint,
  credentials: { token: string } | KeyPair,
  namespace?: string,
): Promise<Access> {
  const name = 'testenv';
  const user =
    'token' in credentials
      ? credentials
      : { 'client-certificate-data': base64(credentials.cert), 'client-key-data': base64(credentials.key) };
  const text = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: url, 'certificate-authority-data': base64(ca) } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  });
  const kubeconfigPath = join(folder, `${randomUUID()}.kubeconfig`);
  await writeFile(kubeconfigPath, text, { mode: 0o600 });
  // Loaded late: it is slow to import, and the control plane can start meanwhile.
  const { KubeConfig } = await importClientNode('@keelson/testenv', 0);
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromString(text);
  return { client: createClient(kubeConfig), kubeConfig, kubeconfigPath };
}
