- id: spirolo
  name: spirolo
  description: Find green tests that prove nothing.
  entry: spirolo check
  language: python
  # A change to a config, a workflow or a helper can cause a finding in another file.
  pass_filenames: false
  always_run: true
  require_serial: true
