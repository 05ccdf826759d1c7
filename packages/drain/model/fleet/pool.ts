import { Store } from '../store.ts';

export const GUARD = 'karpenter.sh/do-not-disrupt';
const TAINTS = ['karpenter.sh/disrupted', 'ToBeDeletedByClusterAutoscaler'];

export const cordonOf = (node) =>
  node?.spec.unschedulable
    ? (node.metadata.annotations?.['drain.keelson.dev/cordoned'] ?? 'person')
    : undefined;
const isReady = (node) => node.status.conditions[0].status === 'True';

/** A cloud's pool of nodes, on timers alone. It keeps its own account of each machine, which no client can change. */
export class Pool extends Store {
  /** By the UID of its node. */
  machines = new Map();
  #timers = new Set<NodeJS.Timeout>();

  after(delayMs, action) {
    const timer = setTimeout(() => (this.#timers.delete(timer), action()), delayMs);
    this.#timers.add(timer);
  }

  stop() {
    this.listeners.clear();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  machineOf(name) {
    return this.machines.get(this.find('nodes', name)?.metadata.uid);
  }

  nodeOf({ name, uid }) {
    return [this.find('nodes', name)].find((node) => node?.metadata.uid === uid);
  }

  /** A new node registers at once, and is Ready after `bootMs`. */
  join(zone, { bootMs = 0, wanted = '', isOriginal = false } = {}) {
    const name = wanted && !this.find('nodes', wanted) ? wanted : `node-${this.machines.size}`;
    const machine = {
      name,
      zone,
      isOriginal,
      hooks: [],
      joinedIn: this.history.length,
      uid: `uid-${this.history.length}`,
    };
    this.machines.set(machine.uid, machine);
    const metadata = { name, uid: machine.uid, labels: { pool: 'main', zone } };
    this.create('nodes', {
      metadata,
      spec: {},
      status: { conditions: [{ type: 'Ready', status: 'False' }], nodeInfo: { bootID: 'first' } },
    });
    if (bootMs === 0) this.#boot(machine);
    else this.after(bootMs, () => this.#boot(machine));
  }

  /** Like `shutdown -r`: a second one before the first has happened changes nothing. */
  reboot(machine, delayMs, downMs) {
    machine.reboot ??= new Promise<void>((resolve) => {
      this.after(delayMs, () => {
        this.change(machine, { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } });
        this.after(downMs, () => ((machine.reboot = undefined), this.#boot(machine), resolve()));
      });
    });
    return machine.reboot;
  }

  /** With `lingersMs`, a finalizer keeps the node for that long. */
  terminate(machine, lingersMs = 0) {
    const remove = () => this.nodeOf(machine) && this.remove('nodes', machine.name);
    if (lingersMs === 0) return remove();
    this.change(machine, { metadata: { deletionTimestamp: new Date() } });
    return this.after(lingersMs, remove);
  }

  taintForRemoval(machine, which) {
    const taints = this.nodeOf(machine).spec.taints ?? [];
    this.change(machine, { spec: { taints: [...taints, { key: TAINTS[which], effect: 'NoSchedule' }] } });
  }

  untaint(machine) {
    const taints = this.nodeOf(machine)?.spec.taints?.filter(({ key }) => !TAINTS.includes(key));
    this.change(machine, { spec: { taints } });
  }

  change(machine, patch) {
    if (this.nodeOf(machine)) this.merge('nodes', machine.name, patch);
  }

  /** How many machines the runs have out: cordoned, rebooting, or removed without a new one in the same group. */
  outByRuns(byZone) {
    const owed = new Map();
    let out = 0;
    for (const machine of this.machines.values()) {
      // One that was never Ready was no capacity to lose.
      if (!machine.hasServed) continue;
      const node = this.nodeOf(machine);
      const group = byZone ? machine.zone : '';
      owed.set(
        group,
        (owed.get(group) ?? 0) + Number(machine.isDoomed ?? false) - Number(!machine.isOriginal),
      );
      if (node && !machine.isDoomed && (machine.reboot || cordonOf(node)?.startsWith('run:'))) out++;
    }
    return [...owed.values()].reduce((sum, count) => sum + Math.max(0, count), out);
  }

  #boot(machine) {
    const node = this.nodeOf(machine);
    if (!node || machine.isDoomed) return;
    machine.hasServed = true;
    const status = {
      conditions: [{ type: 'Ready', status: 'True' }],
      nodeInfo: { bootID: `boot-${this.version}` },
    };
    if (!isReady(node)) this.change(machine, { status });
  }
}
