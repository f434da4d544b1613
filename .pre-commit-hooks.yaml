- id: explainer-check
  name: verify query plans
  description: Fails on a plan that breaks an invariant, or that cannot be read.
  entry: explainer check
  language: python
  files: (?i)\.(exfmt(\.[0-9]+)?|explain|expln)$|(^|[-/._])explain_(operator|stream|statement|argument|predicate|object|instance|actuals)([-_ .]*\(?[0-9][-0-9_ .t]*\)?)?\.([ct]sv|del|txt)$
  require_serial: true

- id: explainer-regressions
  name: compare query plans with their last version
  description: Fails on a plan that has become clearly worse, and tells of any other change of shape.
  entry: explainer check --select plan-regression --against HEAD
  language: python
  files: (?i)\.(exfmt(\.[0-9]+)?|explain|expln)$|(^|[-/._])explain_(operator|stream|statement|argument|predicate|object|instance|actuals)([-_ .]*\(?[0-9][-0-9_ .t]*\)?)?\.([ct]sv|del|txt)$
  require_serial: true
  verbose: true  # pre-commit hides the output of a hook that passes, and with it the notes on changed plans.
