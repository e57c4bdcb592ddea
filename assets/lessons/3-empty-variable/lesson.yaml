version: 1
title: The empty variable
text: >-
  This file was a template, and some tool was meant to fill in `${stage}` before the launch. Nothing did.
  The guest's shell takes it for a variable of its own, finds it unset, and carries on without a word.
goal: >-
  `/etc/shop.env` says `stage=production`.
checks:
  - grep -x stage=production /etc/shop.env
hint: >-
  Look at the Wire tab: is the value in what is sent? The project has a variable `stage`, which Firstboot
  fills in where a file says `@var{stage}`.
explanation: >-
  A variable of your own machine does not travel with the user-data. It must be filled in before the launch,
  and the Wire tab shows whether it was.
