// The peer of the start-up benchmark: the window's own choice of Monaco's features and its first text, and no more.
import value from '../../../assets/templates/hello.yaml?raw';
import { monaco } from '../../../renderer/editor/monaco-features.ts';

monaco.editor.create(document.getElementById('editor') as HTMLElement, {
  value,
  language: 'yaml',
  minimap: { enabled: false },
});
