import { buffer } from 'node:stream/consumers';
import { Splitter } from '@zone-eu/mailsplit';
import type { MimeNode, SplitterChunk } from '@zone-eu/mailsplit';
import { messageOf, refused } from '../errors.ts';
import { asBuffer, countNewlines } from './bytes.ts';
import { requireLayers, requireParts } from './limits.ts';

export interface MimePart {
  type: string;
  filename: string | null;
  /** Names in lower case. */
  headers: Record<string, string>;
  /** After undoing the transfer encoding. */
  content: Uint8Array;
  /** The line of its Content-Type header, or of its first header if it has none. */
  line: number;
  bodyLine: number;
}

interface Leaf {
  node: MimeNode;
  line: number;
  bodyLine: number;
  body: Buffer[];
}

/** The parts of a MIME document that hold content, in order, however deeply they are nested. */
export async function readMime(document: Uint8Array, name: string): Promise<MimePart[]> {
  const leaves: Leaf[] = [];
  let line = 1;
  let nodes = 0;
  for await (const chunk of split(document, name)) {
    if (chunk.type !== 'node') {
      if (chunk.type === 'body') leaves.at(-1)?.body.push(chunk.value);
      line += countNewlines(chunk.value);
      continue;
    }
    requireParts(nodes++, name);
    requireLayers(depthOf(chunk), name);
    const head = chunk.getHeaders();
    const typeOffset = head
      .toString('latin1')
      .split('\n')
      .findIndex((text) => /^content-type:/i.test(text));
    const bodyLine = line + countNewlines(head);
    if (!chunk.multipart)
      leaves.push({ node: chunk, line: line + Math.max(0, typeOffset), bodyLine, body: [] });
    line = bodyLine;
  }
  return Promise.all(leaves.map(toPart));
}

async function* split(document: Uint8Array, name: string): AsyncGenerator<SplitterChunk> {
  const splitter = new Splitter();
  splitter.end(asBuffer(document));
  try {
    yield* splitter as AsyncIterable<SplitterChunk>;
  } catch (error) {
    throw refused('mime-unreadable', `${name} cannot be read as MIME: ${messageOf(error)}.`);
  }
}

function depthOf(node: MimeNode): number {
  return node.parentNode ? 1 + depthOf(node.parentNode) : 0;
}

async function toPart({ node, line, bodyLine, body }: Leaf): Promise<MimePart> {
  const headerLines = node.headers ? node.headers.getList() : [];
  const headers = Object.fromEntries(
    headerLines
      .filter(({ key }) => key !== '')
      .map(({ key, line: text }) => [
        key,
        text
          .slice(text.indexOf(':') + 1)
          .replace(/\s+/g, ' ')
          .trim(),
      ]),
  );
  const decoder = node.getDecoder();
  decoder.end(Buffer.concat(body));
  return {
    // The library would guess a type from the file name; cloud-init does not.
    type: (headers['content-type'] && node.contentType) || 'text/plain',
    filename: node.filename || null,
    headers,
    content: await buffer(decoder),
    line,
    bodyLine,
  };
}
