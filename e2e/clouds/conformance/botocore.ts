// botocore's models of EC2 and Auto Scaling, whose requests are forms and whose replies are XML.
import type { Call } from '../fakes.ts';

interface Member {
  shape: string;
  locationName?: string;
  queryName?: string;
  resultWrapper?: string;
}
interface Shape {
  type: string;
  members?: Record<string, Member>;
  member?: Member;
  required?: string[];
  enum?: string[];
  min?: number;
  max?: number;
}
export interface ServiceModel {
  metadata: { protocol: string };
  operations: Record<string, { input?: Member; output?: Member }>;
  shapes: Record<string, Shape>;
}

interface Tree {
  name: string;
  text: string;
  children: Tree[];
}

const FORMS: Record<string, RegExp> = {
  boolean: /^(?:true|false)$/,
  integer: /^-?\d+$/,
  long: /^-?\d+$/,
  timestamp: /^\d{4}-\d\d-\d\dT/,
  blob: /^[A-Za-z\d+/]*={0,2}$/,
};

function addChild(parent: Tree, name: string): Tree {
  const child = { name, text: '', children: [] };
  parent.children.push(child);
  return child;
}

function fromForm(fields: Record<string, string>): Tree {
  const root: Tree = { name: '', text: '', children: [] };
  const step = (parent: Tree, name: string) =>
    parent.children.find((each) => each.name === name) ?? addChild(parent, name);
  for (const [key, text] of Object.entries(fields)) key.split('.').reduce(step, root).text = text;
  return root;
}

function fromXml(document: string): Tree | undefined {
  const open: Tree[] = [{ name: '', text: '', children: [] }];
  for (const [, closes, name = '', text = ''] of document.matchAll(/<(\/?)(\w+)>([^<]*)/g)) {
    if (closes) open.shift();
    else open.unshift(Object.assign(addChild(open[0] as Tree, name), { text }));
  }
  return open[0]?.children[0];
}

export function botocoreChecker(model: ServiceModel): (call: Call) => string[] {
  // EC2 has its own variant of the protocol, with shorter lists and no wrapper around a result.
  const isEc2 = model.metadata.protocol === 'ec2';

  function walk(member: Member | undefined, { text, children }: Tree, where: string): string[] {
    const shape = model.shapes[member?.shape ?? ''];
    if (!shape) return [`${where} is unknown`];
    const isRequest = where.startsWith('request');
    const each = (find: (name: string) => Member | undefined) =>
      children.flatMap((child) => walk(find(child.name), child, `${where}/${child.name}`));
    if ((shape.member || shape.members) && text !== '') return [`${where} must be a ${shape.type}`];
    if (shape.member && isRequest && !isEc2 && !where.endsWith('/member'))
      return each((name) => (name === 'member' ? member : undefined));
    if (shape.member) {
      const item = isRequest ? /^[1-9]\d*$/ : new RegExp(`^${shape.member.locationName ?? 'member'}$`);
      return each((name) => (item.test(name) ? shape.member : undefined));
    }
    if (shape.members) {
      const members = Object.entries(shape.members).map(([key, own]) => {
        const inXml = own.locationName ?? key;
        const name = isRequest
          ? (own.queryName ?? inXml.replace(/^./, (first) => first.toUpperCase()))
          : inXml;
        return { ...own, name, isRequired: shape.required?.includes(key) };
      });
      const absent = members.filter(
        ({ name, isRequired }) => isRequired && !children.some((child) => child.name === name),
      );
      return [
        ...absent.map(({ name }) => `${where}/${name} is required`),
        ...each((name) => members.find((own) => own.name === name)),
      ];
    }
    const measure = shape.type === 'string' ? text.length : Number(text);
    const isWrong =
      children.length > 0 ||
      FORMS[shape.type]?.test(text) === false ||
      shape.enum?.includes(text) === false ||
      measure < (shape.min ?? -Infinity) ||
      measure > (shape.max ?? Infinity);
    return isWrong ? [`${where} is not a valid ${member?.shape}`] : [];
  }

  return ({ action, body, status, reply }) => {
    const operation = model.operations[action];
    if (!operation) return ['the operation is unknown'];
    const { Action: _action, Version: _version, ...fields } = body as Record<string, string>;
    const problems = walk(operation.input, fromForm(fields), 'request');
    // The model does not describe errors.
    if (status !== 200) return problems;
    const root = fromXml(String(reply));
    if (root?.name !== `${action}Response`) return [...problems, 'reply has the wrong root'];
    const result = isEc2 ? root : root.children.find(({ name }) => name === operation.output?.resultWrapper);
    const children = result?.children.filter(({ name }) => name !== 'requestId') ?? [];
    return [...problems, ...(operation.output ? walk(operation.output, { ...root, children }, 'reply') : [])];
  };
}
