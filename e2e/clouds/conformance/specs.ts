// Holds calls and their replies against the providers' published API descriptions, which are not in the repository.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Call, FakeId } from '../fakes.ts';
import { botocoreChecker } from './botocore.ts';
import { discoveryChecker } from './discovery.ts';
import { openApiChecker } from './openapi.ts';

export const SPECS_FOLDER = process.env['FIRSTBOOT_API_SPECS'];
export const WHY_NO_SPECS = 'FIRSTBOOT_API_SPECS names no folder of API descriptions.';

/** Where a description is wrong, or older than its API. */
interface Gap {
  reason: string;
  problem: RegExp;
  /** It excuses only a request with this in it. */
  onlyWith?: string;
}

interface Description {
  file: string;
  /** Another service's description, and the calls that are its. */
  also?: { file: string; calls: RegExp };
  checker: (spec: never) => (call: Call) => string[];
  /** Calls of other services, which it does not describe. */
  elsewhere?: RegExp;
  gaps?: Gap[];
}

const DESCRIPTIONS: Record<FakeId, Description> = {
  aws: {
    file: 'aws-ec2',
    also: { file: 'aws-autoscaling', calls: /Scaling/ },
    checker: botocoreChecker,
    elsewhere: /^(?:GetCallerIdentity|AssumeRole|GetRoleCredentials|GetProducts)$/,
  },
  digitalocean: { file: 'digitalocean', checker: openApiChecker },
  google: {
    file: 'google-compute',
    checker: discoveryChecker,
    elsewhere: /^(?:POST \/token$|GET \/v1\/services\/)/,
  },
  ionos: {
    file: 'ionos',
    checker: openApiChecker,
    gaps: [
      {
        reason: 'The description of 2023 allows one address as a source, and the API now takes a range.',
        problem: /^request\/.*\/sourceIp must match pattern/,
      },
      {
        reason:
          'A Cube takes its cores, memory and disk from its template, yet the description requires them.',
        problem: /^request\/.*properties must have required property '(?:cores|ram|size)'$/,
        onlyWith: '"type":"CUBE"',
      },
      {
        reason: "The description makes a resource's type both an object and a string, which nothing can be.",
        problem: /^reply(?!.*\/properties\/).*\/type must be object$/,
      },
    ],
  },
  vultr: {
    file: 'vultr',
    checker: openApiChecker,
    gaps: [
      {
        reason: 'The limited login is newer than the description.',
        problem: /^request\/user_scheme is unknown$/,
      },
      {
        reason: 'Instances without a public address are newer than the description.',
        problem: /^request\/vpc_only is unknown$/,
      },
      {
        reason: 'Hourly prices are newer than the description.',
        problem: /^reply\/plans\/\d+\/hourly_cost is unknown$/,
      },
    ],
  },
};

const checkers = new Map<string, (call: Call) => string[]>();

/** `idleGaps` excused nothing, and so could only hide a later mistake. */
export function holdAgainstSpec(id: FakeId, calls: Call[]) {
  const { file: usual, also, checker, elsewhere, gaps = [] } = DESCRIPTIONS[id];
  const check = (call: Call) => {
    const file = also?.calls.test(call.action) ? also.file : usual;
    const read = () =>
      JSON.parse(gunzipSync(readFileSync(join(SPECS_FOLDER ?? '', `${file}.json.gz`))).toString());
    const own = checkers.get(file) ?? checker(read() as never);
    checkers.set(file, own);
    return own(call);
  };
  const idle = new Set(gaps);
  const violations = new Set<string>();
  for (const call of calls.filter(({ action }) => !elsewhere?.test(action))) {
    const request = JSON.stringify(call.body ?? '');
    for (const problem of check(call)) {
      const gap = gaps.find((each) => each.problem.test(problem) && request.includes(each.onlyWith ?? ''));
      if (gap) idle.delete(gap);
      else violations.add(`${call.action.replace(/[\da-f-]{36}/g, '{id}')}: ${problem}`);
    }
  }
  return { violations: [...violations], idleGaps: [...idle].map(({ reason }) => reason) };
}
