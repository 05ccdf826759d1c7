import { once } from 'node:events';
import { createServer } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { createClient, type KubeClient } from '@keelson/core';
import type { TestEnv } from '@keelson/testenv';
import { KubeConfig } from '@kubernetes/client-node';

const SERVED = 'autoscaling/v2beta1';
const STORED = 'old.example.com/v2beta1';

const STORAGE = {
  metadata: { name: 'horizontalpodautoscalers.old.example.com' },
  spec: {
    group: 'old.example.com',
    scope: 'Namespaced',
    names: { kind: 'HorizontalPodAutoscaler', plural: 'horizontalpodautoscalers' },
    versions: [
      {
        name: 'v2beta1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

/**
 * A loopback stand-in for a cluster that serves `autoscaling/v2beta1` and not `autoscaling/v2`. It keeps such HPAs
 * in a custom resource of the real server, so versions, conflicts and watches are real; defaults and checks are not.
 */
export async function startOldApiServer(env: TestEnv): Promise<{ client: KubeClient; stop(): void }> {
  await env.installCrds(STORAGE);
  const credentials: RequestOptions = {};
  await env.kubeConfig.applyToHTTPSOptions(credentials);
  const { ca, cert, key } = credentials;

  const server = createServer((incoming, outgoing) => {
    const { url = '', method, headers } = incoming;
    if (/^\/apis\/autoscaling\/v2(\/|\?|$)/.test(url))
      return void outgoing.writeHead(404, { 'audit-id': 'stand-in' }).end('404 page not found');
    const upstream = request(env.url + url.replace(SERVED, STORED), {
      ca,
      cert,
      key,
      method,
      headers: { ...credentials.headers, 'content-type': headers['content-type'] ?? 'application/json' },
    });
    upstream.on('error', () => outgoing.destroy());
    outgoing.on('close', () => upstream.destroy());
    upstream.on('response', (reply) => {
      outgoing.writeHead(reply.statusCode ?? 502, { 'content-type': 'application/json' }).flushHeaders();
      createInterface(reply)
        .on('line', (line) => outgoing.write(`${line.replaceAll(STORED, SERVED)}\n`))
        .on('error', () => outgoing.destroy())
        .on('close', () => outgoing.end());
    });
    text(incoming).then(
      (body) => upstream.end(body.replaceAll(SERVED, STORED)),
      () => upstream.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const kubeConfig = new KubeConfig();
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  kubeConfig.loadFromClusterAndUser({ name: 'old', server: address, skipTLSVerify: true }, { name: 'old' });
  const client = createClient(kubeConfig);
  return {
    client,
    stop() {
      client.close();
      server.close().closeAllConnections();
    },
  };
}
