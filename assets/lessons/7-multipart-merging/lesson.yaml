version: 1
title: Multipart merging
text: >-
  These two parts travel as one MIME document, and cloud-init merges them into one configuration. Both have
  a `runcmd`. Open "Guest sees" to find out what is left of the first.
goal: >-
  The commands of both parts run.
checks:
  - test -f /srv/base
  - test -f /srv/web
hint: >-
  By default, a later list replaces an earlier one. Select `web.yaml`, and give it a merge rule that
  appends, with the button at the right of the tabs.
explanation: >-
  With `list(append)+dict(no_replace,recurse_list)+str()` on the second part, its commands are added to
  those of the first.
