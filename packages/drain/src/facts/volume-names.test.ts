import { expect, it } from 'vitest';
import { isVolume } from './volume-names.ts';

it.each([
  [
    'kubernetes.io/csi/disk.example.com^vol-1',
    (id) => ({ csi: { driver: 'disk.example.com', volumeHandle: `vol-${id}` } }),
  ],
  [
    'kubernetes.io/csi/ebs.csi.aws.com^vol-1',
    (id) => ({ awsElasticBlockStore: { volumeID: `aws://zone/vol-${id}` } }),
  ],
  [
    'kubernetes.io/csi/pd.csi.storage.gke.io^projects/p/zones/z/disks/d1',
    (id) => ({ gcePersistentDisk: { pdName: `d${id}` } }),
  ],
  ['kubernetes.io/iscsi/portal:3260:iqn.example:1', (lun) => ({ iscsi: { iqn: 'iqn.example', lun } })],
  ['kubernetes.io/fc/[wwid-1]', (id) => ({ fc: { wwids: [`wwid-${id}`] } })],
])('tells %s from its neighbour, and from a volume that is never attached', (name, source) => {
  expect([source(1), source(2), { emptyDir: {} }].map((candidate) => isVolume(name, candidate))).toEqual([
    true,
    false,
    false,
  ]);
});
