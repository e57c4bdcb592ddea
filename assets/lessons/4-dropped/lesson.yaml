version: 1
title: Dropped on the way
text: >-
  There is nothing wrong with this file. But between an editor and a guest are a template, an SDK and an
  API, and any of them can lose a field. The machine then boots well and reports no error. This lesson
  simulates such a tool. Boot it, and find under Causes the first station that lacks the bytes.
goal: >-
  The user-data arrives as it was written, and `/etc/motd` says that the shop is open.
checks:
  - grep -q open /etc/motd
hint: >-
  No edit to the file will help. Mend the way instead: switch the simulated fault off under Launch options.
explanation: >-
  The guest held no user-data, so cloud-init had nothing to fail at. Before you debug a file, compare the
  guest's copy with what you sent.
start:
  fault: drop
