import { abandon } from './abandon.ts';
import { checkpoint } from './checkpoint.ts';
import { conditions } from './conditions.ts';
import { cordon } from './cordon-feature.ts';
import { deadline } from './deadline.ts';
import type { Feature } from './feature.ts';
import { loadBalancers } from './load-balancers.ts';
import { replacements } from './replacements.ts';
import { rollback } from './rollback.ts';
import { surge } from '../surge/surge.ts';
import { volumes } from './volumes.ts';

/** Outermost first: each wraps those after it. */
export const FEATURES: readonly Feature[] = [
  rollback,
  cordon,
  checkpoint,
  abandon,
  conditions,
  volumes,
  replacements,
  deadline,
  loadBalancers,
  surge,
];
