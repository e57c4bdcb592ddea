import { expect, test } from 'vitest';
import { objectionTo } from './network.ts';

test.for([
  'https://api.vultr.com/v2',
  'https://metadata.example.org/',
  'http://127.0.0.1:8080/v2',
  'http://localhost:5000',
  'http://[::1]:5000',
])('credentials may go to %s', (address) => {
  expect(objectionTo(address)).toBeNull();
});

test.for([
  'http://169.254.169.254/latest',
  'https://169.254.170.2/',
  'https://2852039166/',
  'https://0xa9.0xfe.0xa9.0xfe/',
  'https://[::ffff:169.254.169.254]/',
  'https://[fd00:ec2::254]/',
  'https://METADATA.google.internal./',
  'https://metadata/',
  'https://api.vultr.com@169.254.169.254/',
])('%s is a metadata address, however it is written', (address) => {
  expect(objectionTo(address)).toContain('is a metadata address');
});

test.for(['http://api.vultr.com', 'http://127.0.0.1.example.org', 'http://localhost@example.org'])(
  '%s would carry them in the clear',
  (address) => {
    expect(objectionTo(address)).toContain('does not use HTTPS');
  },
);

test('what is no URL is objected to, and a password in one is not repeated', () => {
  expect(objectionTo('api.vultr.com')).toContain('is not a URL');
  expect(objectionTo('http://me:secret@example.org/')).toBe('http://example.org does not use HTTPS.');
});
