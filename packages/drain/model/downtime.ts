import { isReady } from './cluster.ts';

export const LASTING = 'it evicted a last Ready pod whose replacement could not start';
export const GAP = 'it evicted a last Ready pod that it could have replaced first';

// Evidence counts as live for a second, and a few reads follow it.
const TIME_TO_NOTICE_MS = 1200;

/**
 * Takes room, admission and siblings away while a drain runs. Returns what to call as a pod is removed, which lists
 * the invariants that this breaks. No drain can know of a change that has only just happened, or that a slow reply hides.
 */
export function watchDowntime(cluster, options, { upTo, pick }, isQuiet) {
  let changedAt;
  const failSibling = () =>
    cluster.fail(pick(...cluster.all('pods').filter(({ spec }) => spec.nodeName === 'spare'))?.metadata.name);
  const changes = [
    () => cluster.setRoom(!cluster.hasRoom),
    () => cluster.setAdmission(!cluster.admits),
    failSibling,
  ];
  for (let count = upTo(2); count > 0; count--) {
    const change = pick(...changes);
    cluster.after(upTo(pick(20, 1500, 4000)), () => ((changedAt = Date.now()), change()));
  }

  return (pod) => {
    const { app } = pod.metadata.labels;
    const deployment = cluster.find('deployments', app);
    const siblings = cluster.all('pods').filter((one) => one !== pod && one.metadata.labels.app === app);
    const couldKnow = changedAt === undefined || (isQuiet && Date.now() - changedAt > TIME_TO_NOTICE_MS);
    if (!deployment || !isReady(pod) || siblings.some(isReady) || !couldKnow) return [];
    if (options.allowDowntime === 'lasting') return [];
    if (!cluster.admits || !(cluster.hasRoom || pod.spec.tolerations)) return [LASTING];
    const couldSurge = options.surge !== false && deployment.spec.strategy.type !== 'Recreate';
    const couldTakeTurns = deployment.spec.replicas > 1 && changedAt === undefined;
    return couldSurge || couldTakeTurns || options.allowDowntime === 'none' ? [GAP] : [];
  };
}
