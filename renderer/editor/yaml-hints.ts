// Completion and hover for cloud-config, from monaco-yaml.
import { configureMonacoYaml } from 'monaco-yaml';
import YamlWorker from 'monaco-yaml/yaml.worker.js?worker';
import { api } from '../connection/api.ts';
import { isInFreeText } from './free-text.ts';
import { monaco } from './monaco-features.ts';

export async function offerYamlHints(): Promise<void> {
  const schema = await api.editorSchema();
  const adapted = {
    ...monaco,
    editor: { ...monaco.editor, createWebWorker },
    languages: { ...monaco.languages, registerCompletionItemProvider },
  };
  configureMonacoYaml(adapted as never, {
    // Its own diagnostics misread YAML 1.1 and flood templates. They come from lint instead.
    validate: false,
    format: { enable: false },
    yamlVersion: '1.1',
    schemas: [{ uri: 'firstboot://schema/cloud-config', fileMatch: ['*'], schema }],
  });
}

/** monaco-yaml still expects Monaco to start its worker and to send it these two messages. */
function createWebWorker({ createData }: { createData: unknown }): unknown {
  const worker = new YamlWorker();
  worker.postMessage('ignore');
  worker.postMessage(createData);
  return monaco.editor.createWebWorker({ worker });
}

/** Completion parses the whole text, and would hold up the preview at each word of a command. */
function registerCompletionItemProvider(
  language: string,
  provider: monaco.languages.CompletionItemProvider,
): monaco.IDisposable {
  return monaco.languages.registerCompletionItemProvider(language, {
    ...provider,
    provideCompletionItems: (model, position, ...rest) =>
      isInFreeText(model.getLineContent(position.lineNumber).slice(0, position.column - 1))
        ? null
        : provider.provideCompletionItems(model, position, ...rest),
  });
}
