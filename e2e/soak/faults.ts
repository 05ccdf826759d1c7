import { sleep } from '@keelson/core';
import type { FaultProxy, TestEnv } from '@keelson/testenv';
import type { Random } from './random.ts';
import type { Replica } from './replica.ts';
import type { Roll } from './roll.ts';

export interface Targets {
  env: TestEnv;
  roll: Roll;
  /** Those of all the code under test. */
  proxies: FaultProxy[];
}

/** `leader` is that of one of the operators. */
type Fault = (targets: Targets & { leader: Replica; random: Random }) => unknown;

const isWrite = ({ method }: { method: string }): boolean => method !== 'GET';

export const FAULTS: Record<string, Fault> = {
  'restart the API server': ({ env }) => env.restartApiServer(),
  'kill -9 a leader': ({ leader }) => leader.kill(),
  'kill -9 the roll in a surge': ({ roll }) => roll.kill('/pods/'),
  'kill -9 the roll at a node write': ({ roll }) => roll.kill('/nodes/'),
  'cut connections': ({ proxies }) => proxies.forEach((proxy) => proxy.cut()),
  'expire watches': ({ proxies }) => proxies.forEach((proxy) => proxy.endWatches({}, { status: 410 })),
  async 'freeze connections'({ leader, roll, random }) {
    const [frozen, openOnly] = [[leader.proxy, roll.replica.proxy], random.pick([true, false])];
    for (const proxy of frozen) proxy.freeze({ openOnly });
    await sleep(random.between(1000, 9000));
    for (const proxy of frozen) proxy.thaw();
  },
  'lose replies'({ proxies, random }) {
    const times = random.between(2, 8);
    for (const proxy of proxies)
      proxy.loseReply({ when: (request) => isWrite(request) && !request.path.includes('/leases'), times });
  },
  'answer 404 as a gateway'({ proxies, random }) {
    const [times, path] = [random.between(2, 8), random.pick(['/', '/nodes', '/pods'])];
    for (const proxy of proxies) proxy.fail({ times, path }, { status: 404, body: '404 page not found' });
  },
  'answer 429'({ proxies, random }) {
    const times = random.between(2, 8);
    for (const proxy of proxies)
      proxy.fail({ times }, { status: 429, body: 'Too many requests', headers: { 'retry-after': 1 } });
  },
};

/** These kill a process, or can outlast a lease, and an operator that loses its lease exits. */
export const ENDS_PROCESSES: string[] = Object.keys(FAULTS).filter((name) =>
  /^(restart|kill|freeze)/.test(name),
);
