import { tokenColour } from '../ui/theme.ts';
import { monaco } from './monaco-features.ts';

export { monaco };

export function applyTheme(isDark: boolean): void {
  const [key, value, comment, text] = isDark
    ? ['7ca5ff', 'c9d1dc', '8892a0', '5ccfe0']
    : ['1f4fc4', '2b323c', '66707e', '0b7285'];
  monaco.editor.defineTheme('firstboot', {
    base: isDark ? 'vs-dark' : 'vs',
    inherit: true,
    rules: [
      { token: 'type', foreground: key },
      { token: 'string.yaml', foreground: value },
      { token: 'comment', foreground: comment },
      // The stock themes draw a shebang, options and strings in red, which here means a failure.
      { token: 'metatag', foreground: comment },
      { token: 'attribute.name', foreground: value },
      { token: 'string', foreground: text },
      { token: 'keyword', foreground: key },
    ],
    colors: {
      'editor.background': tokenColour('surface'),
      'editor.foreground': tokenColour('text'),
      'editor.lineHighlightBackground': tokenColour('surface-sunken'),
      'editor.lineHighlightBorder': tokenColour('surface-sunken'),
      'editorLineNumber.foreground': tokenColour('text-muted'),
      'editorLineNumber.activeForeground': tokenColour('text'),
      'editorLineNumber.dimmedForeground': tokenColour('text-muted'),
      'editor.placeholder.foreground': tokenColour('text-muted'),
      'editorBracketHighlight.unexpectedBracket.foreground': `#${text}`,
      'menu.background': tokenColour('surface-raised'),
      'menu.foreground': tokenColour('text'),
      'editorWidget.background': tokenColour('surface-raised'),
      'editorWidget.border': tokenColour('border-strong'),
    },
  });
  monaco.editor.setTheme('firstboot');
}
