import { checkUpgrade } from './check-upgrade.ts';
import type { Command } from './command.ts';
import { cordon } from './cordon.ts';
import { drain } from './drain.ts';
import { init } from './init.ts';
import { plan } from './plan.ts';
import { roll } from './roll.ts';
import { status } from './status.ts';
import { types } from './types.ts';
import { uncordon } from './uncordon.ts';

/** In the order of the help. */
export const COMMANDS: Record<string, Command<never>> = {
  plan,
  drain,
  roll,
  cordon,
  uncordon,
  status,
  types,
  'check-upgrade': checkUpgrade,
  init,
};
