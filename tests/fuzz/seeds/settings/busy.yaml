---
listen: inet:7830@[::1]
trusted_relays: [192.0.2.0/24, "2001:db8::/32", relay.example.org]
domains:
  example.org: &careful {tag: 0.1 %, reject: off}
  example.net: *careful
false_positive_target: {tag: 1%, reject: 0.01%}
subject_tag: "[SPAM]"
authserv_id: mx.example.org
allow:
  addresses: ann@example.org
  patterns:
    - 'invoice-\d+@example\.(org|net)'
block:
  subjects:
    - >-
      ^(?:win|won) [a-z]{2,9}
training: {ham: [mail/ham], max_stumps: 4000}
spamd: {listen: "local:run/spamd.sock", allow_tell: yes}
