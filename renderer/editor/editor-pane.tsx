import { Binary, FolderOpen, Plus, Settings2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatBytes, plural } from '../../app/contract/wording.ts';
import { activePart, addParts, changePart, useDocument } from '../document/store.ts';
import type { Part } from '../document/store.ts';
import { BYTE_ORDER_MARK, bytesOf, textOf } from '../document/text.ts';
import { load } from '../files/open.tsx';
import { pickPath } from '../files/picker.tsx';
import { chooseStarter } from '../files/templates.tsx';
import { RelaunchBar } from '../launch/relaunch.tsx';
import { MaskedPart } from '../presenter/panes.tsx';
import { useMaskedPart } from '../presenter/store.ts';
import { usePreview } from '../preview/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { ask } from '../ui/dialog.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { attempt } from '../ui/toasts.tsx';
import './editor.css';
import { mountEditor } from './mount-editor.ts';
import { PartDialog, unpackPart } from './part-dialog.tsx';
import { Problems } from './problems.tsx';

export function EditorPane(): ReactNode {
  const part = useDocument(activePart);
  const masked = useMaskedPart(part?.key);
  if (!part) return null;
  const text = textOf(part.bytes);
  return (
    <section className="pane" aria-label="Editor">
      <div className="bar">
        <PartTabs />
        <IconButton icon={Plus} label="Add a part" onClick={() => attempt(addPart())} />
        <span className="fill" />
        <IconButton
          icon={Settings2}
          label="Name, type, order and merge rule of this part"
          onClick={() => void ask((close) => <PartDialog part={part} close={close} />)}
        />
      </div>
      <RelaunchBar />
      {masked === null ? (
        <div className="fill code" hidden={text === null} ref={mountEditor} />
      ) : (
        text !== null && <MaskedPart text={masked} />
      )}
      {text === null && (
        <div className="fill empty">
          <Binary />
          <h2>{part.name} is not UTF-8 text</h2>
          <p>
            Its {formatBytes(part.bytes.length)} are kept exactly as they are. Gzip and UTF-16 can be decoded
            into text.
          </p>
          <Button onClick={() => attempt(unpackPart(part))}>Decode…</Button>
        </div>
      )}
      <Problems>{text !== null && <TextFormat part={part} text={text} />}</Problems>
    </section>
  );
}

function PartTabs(): ReactNode {
  const { parts, activeKey } = useDocument();
  const findings = usePreview(({ preview }) => preview.findings);
  const tabs = parts.map(({ key, name }) => ({
    id: key,
    title: (
      <>
        {name}
        <ErrorCount
          count={findings.filter(({ file, severity }) => file === name && severity === 'error').length}
        />
      </>
    ),
  }));
  return (
    <Tabs
      label="Parts"
      tabs={tabs}
      selected={activeKey}
      onSelect={(key) => useDocument.setState({ activeKey: key })}
    />
  );
}

/** A number, because a cross on a tab would be taken for the button that closes it. */
function ErrorCount({ count }: { count: number }): ReactNode {
  return (
    count > 0 && (
      <span className="badge bad" role="img" aria-label={plural(count, 'error')}>
        {count}
      </span>
    )
  );
}

/** What the editor cannot show, and the guest will get. */
function TextFormat({ part, text }: { part: Part; text: string }): ReactNode {
  const rewrite = (wanted: string): void => changePart(part.key, { bytes: bytesOf(wanted) });
  return (
    <>
      {text.startsWith(BYTE_ORDER_MARK) ? (
        <button
          type="button"
          className="link"
          title="Remove the byte order mark"
          onClick={() => rewrite(text.slice(1))}
        >
          UTF-8 with BOM
        </button>
      ) : (
        <span className="muted">UTF-8</span>
      )}
      {text.includes('\r\n') ? (
        <button
          type="button"
          className="link"
          title="Convert to LF"
          onClick={() => rewrite(text.replaceAll('\r\n', '\n'))}
        >
          CRLF
        </button>
      ) : (
        <span className="muted">LF</span>
      )}
    </>
  );
}

async function addPart(): Promise<void> {
  const fromFile = (close: () => void): ReactNode => (
    <Button
      icon={FolderOpen}
      onClick={() => {
        close();
        attempt(addFileAsPart());
      }}
    >
      From a file…
    </Button>
  );
  const starter = await chooseStarter('Add a part', fromFile);
  if (starter) addParts([{ name: starter.fileName, bytes: bytesOf(starter.text) }]);
}

async function addFileAsPart(): Promise<void> {
  const path = await pickPath('open', 'Add a file as a part');
  const document = path && (await load(path));
  if (document) addParts(document.project.files);
}
