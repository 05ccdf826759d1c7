import { expect, it } from 'vitest';
import { proxyFromEnvironment } from './environment-proxy.ts';

it.for([
  ['a.example.com', '', true],
  ['a.example.com', '*', false],
  ['a.example.com', 'other, Example.com', false],
  ['badexample.com', 'example.com', true],
  ['example.com', '.example.com', true],
  ['a.example.com', '*.example.com', false],
  ['example.com', 'example.com:443', false],
  ['example.com:6443', 'example.com:443', true],
  ['10.1.2.3', '10.0.0.0/8', false],
  ['11.1.2.3', '10.0.0.0/8,10.0.0.0/99,2.3', true],
  ['[fd00::1]', 'fd00::/8', false],
  ['[fd00::1]:6443', '[fd00:0::1]:6443', false],
  ['localhost', '', false],
  ['[::1]', '', false],
])('%s with no_proxy=%s is proxied: %s', ([host, no_proxy, proxied]) => {
  const proxy = proxyFromEnvironment(new URL(`https://${host}`), { https_proxy: 'proxy:3128', no_proxy });
  expect(proxy).toBe(proxied ? 'http://proxy:3128' : undefined);
});
