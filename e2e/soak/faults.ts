import { sleep } from '@keelson/core';
import type { TestEnv } from '@keelson/testenv';
import type { Random } from './random.ts';
import type { Replica } from './replica.ts';

/** `leader` is that of one of the operators. */
type Fault = (target: { env: TestEnv; leader: Replica; replicas: Replica[]; random: Random }) => unknown;

const isWrite = ({ method }: { method: string }): boolean => method !== 'GET';

export const FAULTS: Record<string, Fault> = {
  'restart the API server': ({ env }) => env.restartApiServer(),
  'kill -9 a leader': ({ leader }) => leader.kill(),
  'cut connections': ({ replicas }) => replicas.forEach(({ proxy }) => proxy.cut()),
  'expire watches': ({ replicas }) => replicas.forEach(({ proxy }) => proxy.endWatches({}, { status: 410 })),
  async 'freeze connections'({ leader, random }) {
    leader.proxy.freeze({ openOnly: random.pick([true, false]) });
    await sleep(random.between(1000, 9000));
    leader.proxy.thaw();
  },
  'lose replies'({ replicas, random }) {
    const times = random.between(2, 8);
    for (const { proxy } of replicas)
      proxy.loseReply({ when: (request) => isWrite(request) && !request.path.includes('/leases'), times });
  },
  'answer 429'({ replicas, random }) {
    const times = random.between(2, 8);
    for (const { proxy } of replicas)
      proxy.fail({ times }, { status: 429, body: 'Too many requests', headers: { 'retry-after': 1 } });
  },
};

/** These can outlast a lease, and an operator that loses its lease exits. */
export const ENDS_PROCESSES: string[] = ['restart the API server', 'kill -9 a leader', 'freeze connections'];
