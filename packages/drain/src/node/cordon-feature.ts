import { cordonEdit } from './cordon.ts';
import type { Feature } from './feature.ts';

export const cordon: Feature = {
  run: (drain) => ({
    async around(next) {
      await drain.editNode(cordonEdit);
      if (drain.node) drain.emit({ type: 'cordoned' });
      await next();
    },
  }),
};
