// Google's own format for describing an API.
import type { Call } from '../fakes.ts';

interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  enum?: string[];
  pattern?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
}
interface Method {
  httpMethod: string;
  path: string;
  parameters: Record<string, Schema & { location: string }>;
  request?: Schema;
  response?: Schema;
}
export interface Discovery {
  basePath: string;
  parameters: Method['parameters'];
  schemas: Record<string, Schema>;
  resources: Record<string, { methods: Record<string, Method> }>;
}

export function discoveryChecker(spec: Discovery): (call: Call) => string[] {
  const methods = Object.values(spec.resources)
    .flatMap((resource) => Object.values(resource.methods))
    .map((method) => ({
      ...method,
      route: new RegExp(`^${spec.basePath}${method.path.replace(/\{\+?(\w+)\}/g, '(?<$1>[^/]+)')}$`),
    }));

  function walk(given: Schema | undefined, value: unknown, where: string): string[] {
    const schema = given?.$ref ? spec.schemas[given.$ref] : given;
    if (!schema) return [`${where} is unknown`];
    const { type, format, pattern, items, properties, additionalProperties } = schema;
    if (type === 'any') return [];
    const actual = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
    if (type === 'integer' ? !Number.isInteger(value) : actual !== type) return [`${where} must be ${type}`];
    if (typeof value === 'object' && value !== null)
      return Object.entries(value).flatMap(([key, inner]) =>
        walk(items ?? properties?.[key] ?? additionalProperties, inner, `${where}/${key}`),
      );
    if (typeof value !== 'string') return [];
    const form = format?.endsWith('int64') ? String.raw`-?\d+` : (schema.enum?.join('|') ?? pattern);
    return form && !new RegExp(`^(?:${form})$`).test(value) ? [`${where} must match ${form}`] : [];
  }

  return ({ method: verb, path, query, body, status, reply }) => {
    const method = methods.find(({ httpMethod, route }) => httpMethod === verb && route.test(path));
    if (!method) return ['the operation is unknown'];
    const given = Object.entries({ ...query, ...method.route.exec(path)?.groups });
    return [
      ...given.flatMap(([name, text]) => {
        const schema = method.parameters[name] ?? spec.parameters[name];
        const isLiteral = schema?.type !== 'string' && /^(?:\d+|true|false)$/.test(text);
        return walk(schema, isLiteral ? JSON.parse(text) : text, `query/${name}`);
      }),
      ...(body === undefined ? [] : walk(method.request, body, 'request')),
      // The document does not describe errors.
      ...(status === 200 ? walk(method.response, reply, 'reply') : []),
    ];
  };
}
