- id: explainer-check
  name: verify query plans
  description: Fails on a plan that breaks an invariant, or that cannot be read.
  entry: explainer check
  language: python
  files: (?i)\.(exfmt(\.[0-9]+)?|explain)$
  require_serial: true

- id: explainer-regressions
  name: compare query plans with their last version
  description: Fails on a plan that has lost parallelism, pushdown or self-reference protection.
  entry: explainer check --select plan-regression --against HEAD
  language: python
  files: (?i)\.(exfmt(\.[0-9]+)?|explain)$
  require_serial: true
