import { Agent, request, type RequestOptions } from 'node:https';
import { keyOf, mapConcurrently } from '@keelson/core';
import type { Hvpa } from '@keelson/hvpa';
import type { TestEnv } from '@keelson/testenv';
import { elapsedMs } from '../harness/measure.ts';
import { CONCURRENCY, type Fleet } from './fleet.ts';

type Write = { method: string; path: string; body: string };

/** The floor: each Hvpa's three writes, prepared beforehand, over bare `node:https`. It reads and parses nothing. */
export async function timeBareWrites(env: TestEnv, { hvpas }: Fleet): Promise<number> {
  const credentials: RequestOptions = {};
  await env.kubeConfig.applyToHTTPSOptions(credentials);
  const { ca, cert, key } = credentials;
  const agent = new Agent({ keepAlive: true, ca, cert, key });
  const headers = { ...credentials.headers, 'content-type': 'application/json' };
  const send = ({ method, path, body }: Write): Promise<void> =>
    new Promise((resolve, reject) => {
      request(env.url + path, { method, agent, headers }, (reply) => {
        if ((reply.statusCode ?? 500) < 300) reply.resume().on('end', resolve);
        else reject(new Error(`${method} ${path} answered ${reply.statusCode}`));
      })
        .on('error', reject)
        .end(body);
    });
  const sendAll = async (writes: Write[]): Promise<void> => {
    for (const write of writes) await send(write);
  };
  const prepared = hvpas.map(writesFor);
  try {
    return await elapsedMs(() => mapConcurrently(prepared, sendAll, { concurrency: CONCURRENCY }));
  } finally {
    agent.destroy();
  }
}

function writesFor(hvpa: Hvpa): Write[] {
  const { namespace, name } = keyOf(hvpa);
  const { apiVersion, kind, spec } = hvpa;
  const metadata = {
    generateName: `${name}-`,
    labels: spec.hpa.template.metadata?.labels,
    ownerReferences: [
      { apiVersion, kind, name, uid: hvpa.metadata?.uid, controller: true, blockOwnerDeletion: true },
    ],
  };
  const create = (apiVersion: string, kind: string, spec: object): Write => ({
    method: 'POST',
    path: `/apis/${apiVersion}/namespaces/${namespace}/${kind.toLowerCase()}s`,
    body: JSON.stringify({ apiVersion, kind, metadata, spec }),
  });
  const status = {
    targetSelector: `app=${name},team=shop`,
    hpaScaleUpUpdatePolicy: {},
    hpaScaleDownUpdatePolicy: {},
    vpaScaleUpUpdatePolicy: {},
    vpaScaleDownUpdatePolicy: {},
  };
  return [
    create('autoscaling/v2', 'HorizontalPodAutoscaler', { scaleTargetRef: spec.targetRef, maxReplicas: 5 }),
    create('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', {
      targetRef: spec.targetRef,
      updatePolicy: { updateMode: 'Off' },
    }),
    {
      method: 'PUT',
      path: `/apis/${apiVersion}/namespaces/${namespace}/hvpas/${name}/status`,
      body: JSON.stringify({ ...hvpa, status }),
    },
  ];
}
