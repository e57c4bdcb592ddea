import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import type { Call } from '../fakes.ts';

interface Schema {
  $ref?: string;
  type?: string;
  nullable?: boolean;
  properties?: Record<string, Schema>;
  additionalProperties?: boolean | Schema;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}
interface Message {
  content?: Record<string, { schema?: Schema }>;
}
interface Operation {
  parameters?: { name: string; in: string; schema: Schema }[];
  requestBody?: Message;
  responses: Record<string, Message>;
}
export interface OpenApi {
  servers: { url: string }[];
  paths: Record<string, Record<string, Operation> & Pick<Operation, 'parameters'>>;
}

const CONSTRAINTS = /^(?:type|enum|required|format|pattern|m(?:in|ax)(?:imum|Length|Items))$/;

export function openApiChecker(spec: OpenApi): (call: Call) => string[] {
  const ajv = new Ajv({ strict: false, allErrors: true, logger: false, unicodeRegExp: false });
  addFormats(ajv);
  const base = new URL(spec.servers[0]?.url ?? '').pathname.replace(/\/$/, '');
  const names = new Map<Schema, string>();
  // A fixed segment wins over a parameter.
  const templates = Object.keys(spec.paths).toSorted(
    (left, right) => left.split('{').length - right.split('{').length,
  );

  function follow<Target extends object>(node: Target): Target {
    if (!('$ref' in node)) return node;
    const steps = String(node.$ref).split('/').slice(1);
    const step = (parent: unknown, key: string) =>
      Reflect.get(parent as object, decodeURIComponent(key).replaceAll('~1', '/'));
    return follow(steps.reduce<unknown>(step, spec) as Target);
  }

  /** Gives Ajv the JSON Schema for one of OpenAPI's, and only as much of a large document as is used. */
  function register(given: Schema): { $ref: string } {
    const schema = follow(given);
    const known = names.get(schema);
    if (known) return { $ref: known };
    const name = `schema${names.size}`;
    names.set(schema, name);
    const { properties, items, allOf, anyOf, oneOf, nullable } = schema;
    const plain = {
      ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => CONSTRAINTS.test(keyword))),
      properties: Object.fromEntries(
        Object.entries(properties ?? {}).map(([key, each]) => [key, register(each)]),
      ),
      items: items && register(items),
      allOf: allOf?.map(register),
      anyOf: anyOf?.map(register),
      oneOf: oneOf?.map(register),
    };
    const mayBeNull = nullable || allOf?.some((part) => follow(part).nullable);
    ajv.addSchema(mayBeNull ? { if: { type: 'null' }, else: plain } : plain, name, undefined, false);
    return { $ref: name };
  }

  function branches(given: Schema): Schema[] {
    const schema = follow(given);
    return [
      schema,
      ...[schema.allOf, schema.anyOf, schema.oneOf].flatMap((list) => list?.flatMap(branches) ?? []),
    ];
  }

  /** OpenAPI allows any field that it does not name, which would let a misspelt one pass. */
  function unknownFields(schemas: Schema[], value: unknown, where: string): string[] {
    const all = schemas.flatMap(branches);
    if (Array.isArray(value))
      return value.flatMap((item, index) =>
        unknownFields(
          all.flatMap(({ items }) => items ?? []),
          item,
          `${where}/${index}`,
        ),
      );
    if (typeof value !== 'object' || value === null || all.some((each) => each.additionalProperties))
      return [];
    return Object.entries(value).flatMap(([key, inner]) => {
      const own = all.flatMap(({ properties }) => properties?.[key] ?? []);
      return own.length > 0 ? unknownFields(own, inner, `${where}/${key}`) : [`${where}/${key} is unknown`];
    });
  }

  function checkValue(schema: Schema, value: unknown, where: string) {
    ajv.validate(register(schema).$ref, value);
    const errors = (ajv.errors ?? []).filter(({ keyword }) => keyword !== 'if');
    return [
      ...errors.map(({ instancePath, message }) => `${where}${instancePath} ${message}`),
      ...unknownFields([schema], value, where),
    ];
  }

  function checkBody(message: Message | undefined, body: unknown, where: string) {
    const schema = Object.values((message && follow(message).content) ?? {})[0]?.schema;
    if (body === undefined) return [];
    return schema ? checkValue(schema, body, where) : [`${where} is not expected`];
  }

  return ({ method, path, query, body, status, reply }) => {
    const template = templates.find((each) =>
      new RegExp(`^${base}${each.replace(/\{.*?\}/g, '[^/]+')}$`).test(path),
    );
    const item = spec.paths[template ?? ''];
    const operation = item?.[method.toLowerCase()];
    if (!operation) return ['the operation is unknown'];
    const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])].map(follow);
    const inQuery = Object.entries(query).flatMap(([name, text]) => {
      const schema = parameters.find((each) => each.in === 'query' && each.name === name)?.schema;
      if (!schema) return [`query/${name} is unknown`];
      const isLiteral = follow(schema).type !== 'string' && /^(?:\d+|true|false)$/.test(text);
      return checkValue(schema, isLiteral ? JSON.parse(text) : text, `query/${name}`);
    });
    const problems = [...inQuery, ...checkBody(operation.requestBody, body, 'request')];
    if (status === 0) return problems;
    if (status >= 400) {
      // Not every description says what its errors look like.
      const error = operation.responses[status] ?? operation.responses['default'];
      return [...problems, ...(error && follow(error).content ? checkBody(error, reply, 'reply') : [])];
    }
    const success = operation.responses[status];
    return [...problems, ...(success ? checkBody(success, reply, 'reply') : [`status ${status} is unknown`])];
  };
}
