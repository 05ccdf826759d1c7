// Whether one object waits for the trouble of others: in the queue, and in the cache.
import { compareFailedCreates } from '../fairness/failed-creates.ts';
import { compareChange, compareFirstRetry, measureBacklog } from '../fairness/queue.ts';

await compareChange();
await measureBacklog();
await compareFirstRetry();
await compareFailedCreates();
