import type { RequestOptions } from 'node:https';

/** What we use of client-node's `KubeConfig`. Structural, so that each of its majors fits. */
export interface KubeConfigLike {
  getCurrentCluster(): { readonly server: string; readonly proxyUrl?: string | undefined } | null;
  applyToHTTPSOptions(options: RequestOptions): Promise<void>;
}
