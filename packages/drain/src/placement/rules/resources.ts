import type { Rule } from './rule.ts';

export const resources: Rule = ({ requests }) => {
  const wanted = [...requests]
    .filter(([, amount]) => amount > 0)
    .map(([name, amount]) => ({ name, amount, reason: `insufficient ${name}` }));
  return ({ allocatable, requested, residents }) => {
    let reasons = residents.size < (allocatable.get('pods') ?? 0) ? undefined : ['too many pods'];
    for (const { name, amount, reason } of wanted)
      if (amount > (allocatable.get(name) ?? 0) - (requested.get(name) ?? 0)) (reasons ??= []).push(reason);
    return reasons;
  };
};
