// How Google's APIs page, complain and finish their work.
import { z } from 'zod';
import { FirstbootError } from '../../../app/errors.ts';
import { CloudError } from '../../cloud/errors.ts';
import type { CloudFault } from '../../cloud/errors.ts';
import { Rest } from '../../cloud/rest.ts';
import type { Complaint, Query, RestRequest } from '../../cloud/rest.ts';
import { pollUntil } from '../../cloud/wait.ts';

const FAULTS: readonly (readonly [reason: RegExp, fault: CloudFault, advice?: string])[] = [
  // It comes with a 403.
  [/rate_?LimitExceeded/i, 'rate-limited'],
  [/accessNotConfigured/, 'forbidden', 'Turn the API on: gcloud services enable compute.googleapis.com'],
  [/quota/i, 'quota'],
  [/RESOURCE_POOL_EXHAUSTED/, 'no-capacity'],
  [/already_?Exists/i, 'cloud-refused', 'That name is taken. Choose another.'],
];

const operationSchema = z.object({
  name: z.string(),
  status: z.string(),
  error: z
    .object({ errors: z.array(z.object({ code: z.string(), message: z.string().default('') })) })
    .optional(),
});

export const NAME = /^[a-z](?:[a-z\d-]{0,61}[a-z\d])?$/;

export function requireName(name: string, what: string): void {
  if (NAME.test(name)) return;
  throw new FirstbootError(
    'usage',
    'bad-name',
    `"${name}" cannot name ${what}. Use up to 63 lower-case letters, digits and hyphens, with a letter first and no hyphen last.`,
  );
}

/** For the lists of groups and templates, which credentials that are only for single launches may not read. */
export function noneIfForbidden(error: unknown): never[] {
  if (error instanceof CloudError && error.code === 'forbidden') return [];
  throw error;
}

function explain(reason: string, message: string): Complaint {
  const [, fault, advice] = FAULTS.find(([pattern]) => pattern.test(reason)) ?? [];
  return { message, fault, advice };
}

export function googleApi(endpoint: string, headers: () => Promise<Record<string, string>>): Rest {
  const errors = z.array(z.object({ reason: z.string().default('') })).default([]);
  const complaint = z
    .object({ error: z.object({ message: z.string(), errors }) })
    .transform(({ error }) => explain(error.errors[0]?.reason ?? '', error.message));
  return new Rest({ label: 'Google', endpoint, rate: () => 'google', headers, complaint });
}

export function list<Item>(
  rest: Rest,
  path: string,
  item: z.ZodType<Item>,
  query: Query = {},
  key = 'items',
): Promise<Item[]> {
  return rest.list(path, pageOf(key, z.array(item).default([])), query);
}

/** From every zone at once. */
export function listEverywhere<Item>(
  rest: Rest,
  project: string,
  folder: string,
  item: z.ZodType<Item>,
  query: Query,
): Promise<Item[]> {
  const zones = z
    .record(z.string(), z.object({ [folder]: z.array(item).default([]) }))
    .default({})
    .transform((all) => Object.values(all).flatMap((zone) => zone[folder] ?? []));
  return rest.list(`/projects/${project}/aggregated/${folder}`, pageOf('items', zones), query);
}

export function pageOf<Item>(
  key: string,
  items: z.ZodType<Item[]>,
): z.ZodType<{ items: Item[]; next: Query | null }> {
  return z
    .object({ nextPageToken: z.string().optional() })
    .and(z.object({ [key]: items }))
    .transform((reply) => ({
      items: reply[key] ?? [],
      next: reply.nextPageToken ? { pageToken: reply.nextPageToken } : null,
    }));
}

/** Google accepts a request at once, and says only in its operation whether it worked. */
export async function operate(rest: Rest, request: RestRequest, signal: AbortSignal): Promise<void> {
  const { name } = (await rest.perform(request, operationSchema)).value;
  const scope = /^\/projects\/[^/]+\/(?:global|zones\/[^/]+)/.exec(
    request.url.slice(rest.endpoint.length),
  )?.[0];
  const { error } = await pollUntil('The request to Google', rest.pace, signal, async () => {
    const operation = await rest.get(`${scope}/operations/${name}`, operationSchema).catch(inDoubt);
    return operation.status === 'DONE' ? operation : null;
  });
  const [first] = error?.errors ?? [];
  if (!first) return;
  const { fault = 'cloud-refused', advice } = explain(first.code, first.message);
  // Not a rate limit to retry at once, and not in doubt either: the operation has ended.
  throw new CloudError(fault, `Google accepted the request, and then failed it: ${first.message}`, {
    isRefusal: true,
    advice,
  });
}

/** A token that cannot be renewed stops only the look at the operation, which goes on. */
function inDoubt(error: unknown): never {
  if (error instanceof CloudError && error.isRefusal)
    throw new CloudError(error.code, error.message, { advice: '' });
  throw error;
}
