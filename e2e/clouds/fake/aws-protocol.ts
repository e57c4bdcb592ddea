// EC2's wire format: signed forms in, XML out.
import { createHash, createHmac, randomUUID } from 'node:crypto';
import { Refusal } from './world.ts';

const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=(\w+)\/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$/;

export function credentialOf(request: Request) {
  const [, keyId = '', scope = '', signed = '', signature] =
    AUTHORIZATION.exec(request.headers.get('authorization') ?? '') ?? [];
  const [, region = '', service = ''] = scope.split('/');
  return { keyId, scope, region, service, signed, signature };
}

/** Signature Version 4, for a request without a query. */
export async function isSignedWith(request: Request, secret: string) {
  const { scope, signed, signature } = credentialOf(request);
  const hash = (text: string) => createHash('sha256').update(text).digest('hex');
  const headers = signed.split(';').map((name) => `${name}:${name && request.headers.get(name)}\n`);
  const { pathname } = new URL(request.url);
  const canonical = [request.method, pathname, '', headers.join(''), signed, hash(await request.text())];
  const toSign = ['AWS4-HMAC-SHA256', request.headers.get('x-amz-date'), scope, hash(canonical.join('\n'))];
  const sign = (key: Buffer, text: string) => createHmac('sha256', key).update(text).digest();
  const steps = [...scope.split('/'), toSign.join('\n')];
  return steps.reduce<Buffer>(sign, Buffer.from(`AWS4${secret}`)).toString('hex') === signature;
}

/** A request's fields, in which `Filter.1.Value.2` is the second value of the first filter. */
export class Form {
  private readonly fields: Record<string, string>;
  private readonly prefix: string;

  constructor(fields: Record<string, string>, prefix = '') {
    this.fields = fields;
    this.prefix = prefix;
  }

  get(name: string): string | undefined {
    return this.fields[this.prefix + name];
  }

  need(name: string): string {
    return this.get(name) ?? fail('MissingParameter', `The request must contain the parameter ${name}`);
  }

  values(name: string): string[] {
    return this.numbered(name).map((key) => this.fields[key] ?? '');
  }

  groups(name: string): Form[] {
    return this.numbered(name).map((key) => new Form(this.fields, `${key}.`));
  }

  /** The fields below `name`, as if they had been sent on their own. */
  below(name: string): Record<string, string> {
    const start = `${this.prefix}${name}.`;
    const inner = Object.entries(this.fields).filter(([key]) => key.startsWith(start));
    return Object.fromEntries(inner.map(([key, value]) => [key.slice(start.length), value]));
  }

  private numbered(name: string) {
    const found: string[] = [];
    for (;;) {
      const key = `${this.prefix}${name}.${found.length + 1}`;
      if (!Object.keys(this.fields).some((field) => `${field}.`.startsWith(`${key}.`))) return found;
      found.push(key);
    }
  }
}

export interface Tag {
  key: string;
  value: string;
}

export function tagsFor(form: Form, type: string): Tag[] {
  return form
    .groups('TagSpecification')
    .filter((each) => each.get('ResourceType') === type)
    .flatMap((each) => each.groups('Tag'))
    .map((tag) => ({ key: tag.need('Key'), value: tag.get('Value') ?? '' }));
}

export type Facts = Record<string, string | string[] | undefined>;

export function tagFacts(tags: Tag[]): Facts {
  const each = tags.map(({ key, value }) => [`tag:${key}`, value]);
  return { 'tag-key': tags.map(({ key }) => key), ...Object.fromEntries(each) };
}

/** All filters must match, each with any of its values. A filter that EC2 does not know is an error. */
export function passes(form: Form, facts: Facts) {
  return form.groups('Filter').every((filter) => {
    const name = filter.need('Name');
    if (!(name in facts) && !name.startsWith('tag:'))
      fail('InvalidParameterValue', `The filter '${name}' is invalid`);
    return filter.values('Value').some((wanted) => {
      const pattern = wanted
        .replace(/[^\w*?]/g, '\\$&')
        .replaceAll('*', '.*')
        .replaceAll('?', '.');
      return [facts[name] ?? []].flat().some((value) => new RegExp(`^${pattern}$`).test(value));
    });
  });
}

/** A list whose items are not called what the service usually calls them. */
export class Entries {
  readonly name: string;
  readonly items: unknown[];

  constructor(name: string, items: unknown[]) {
    this.name = name;
    this.items = items;
  }
}

function toXml(value: unknown, entry: string): string {
  if (value instanceof Entries) return toXml(value.items, value.name);
  if (Array.isArray(value)) return value.map((item) => `<${entry}>${toXml(item, entry)}</${entry}>`).join('');
  if (typeof value !== 'object' || value === null)
    return String(value).replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return Object.entries(value)
    .map(([name, inner]) => (inner === undefined ? '' : `<${name}>${toXml(inner, entry)}</${name}>`))
    .join('');
}

/** `entry` is the element for each item of a list. */
export function xml(document: object, status = 200, entry = 'item') {
  const headers = { 'content-type': 'text/xml;charset=UTF-8' };
  return new Response(`<?xml version="1.0" encoding="UTF-8"?>\n${toXml(document, entry)}`, {
    status,
    headers,
  });
}

export function ec2Error(Code: string, Message: string, status = 400) {
  return xml({ Response: { Errors: { Error: { Code, Message } }, RequestID: randomUUID() } }, status);
}

/** The services other than EC2 wrap an error differently. */
export function queryError(Code: string, Message: string, status = 400) {
  return xml({ ErrorResponse: { Error: { Code, Message } } }, status);
}

export function fail(code: string, message: string): never {
  throw new Refusal(ec2Error(code, message));
}
