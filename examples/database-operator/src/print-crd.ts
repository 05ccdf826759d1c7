import { crdFor } from '@keelson/crd';
import { Databases } from './api.ts';

const service = { namespace: 'database-operator', name: 'database-operator', port: 9443 };
console.log(JSON.stringify(crdFor(Databases, { conversion: { service } }), null, 2));
