import type { V1Pod } from '@kubernetes/client-node';
import type { DrainContext, Hooks } from '../evict/context.ts';
import type { DrainOptions } from '../options.ts';

/** Everything about one feature of a drain. Each part is optional. */
export interface Feature {
  /** Returns nothing if the options leave the feature off. */
  run?: (drain: DrainContext, options: RunOptions) => Hooks | undefined;
}

/** A drain's options, with those that only other parts of this package set. */
export interface RunOptions extends DrainOptions {
  /** Asked with `otherwise: 'evict'`, just before a surge. A reason means that the surge is not tried. */
  whySurgeCannotFit?: ((pod: V1Pod, drain: DrainContext) => Promise<string | undefined>) | undefined;
}
