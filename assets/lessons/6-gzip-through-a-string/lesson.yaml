version: 1
title: Gzip through a string
text: >-
  Gzip makes large user-data fit, and its output is bytes, not text. A tool that keeps those bytes in a
  string replaces each one that is not valid UTF-8, and no one can undo that. This lesson simulates such a
  tool. Boot it, and compare the sizes and hashes under Causes.
goal: >-
  The user-data arrives as it was written, and `/etc/motd` says that the shop is open.
checks:
  - grep -q open /etc/motd
hint: >-
  The file is sound. Switch the simulated fault off under Launch options. In a real tool, you would use its
  base64 field.
explanation: >-
  Bytes survive a string only as base64. Compress first, then encode, and hand the result to a field that
  expects base64.
start:
  fault: utf8-mangle
