- id: dunnage-check
  name: dunnage check
  description: Finds faults in a Stack or in storage drivers' manifests. It needs dunnage on PATH.
  language: system
  entry: dunnage check
  types_or: [yaml, json]
  # A fault often spans files, so the whole set is judged whichever of them changed.
  pass_filenames: false
