import { groupBy } from '../../facts/group-by.ts';
import type { Attachable } from '../cluster/storage.ts';
import type { Rule } from './rule.ts';

export const attachLimits: Rule = ({ pod }, { storage }) => {
  const wanted = [...groupBy(storage.attachablesOf(pod), ({ driver }) => driver)];
  if (wanted.length === 0) return undefined;
  return ({ name, residents }) => {
    const exceeds = ([driver, volumes]: [string, Attachable[]]): boolean => {
      const limit = storage.attachLimit(name, driver);
      if (limit === undefined) return false;
      const ofDriver = (volume: Attachable): boolean => volume.driver === driver;
      const used = [...residents].flatMap((resident) => storage.attachablesOf(resident.pod)).filter(ofDriver);
      const added = countDistinct([...used, ...volumes]) - countDistinct(used);
      const attached = countDistinct([...used, ...storage.strayAttachments(name).filter(ofDriver)]);
      return added > 0 && attached + added > limit;
    };
    return wanted.some(exceeds) ? 'max volume count exceeded' : undefined;
  };
};

function countDistinct(volumes: Attachable[]): number {
  return new Set(volumes.map(({ handle }) => handle ?? Symbol())).size;
}
