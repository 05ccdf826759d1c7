import type * as prometheus from '@prometheus-io/client';

export declare const client: typeof prometheus;
