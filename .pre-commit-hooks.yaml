- id: contractbot
  name: Data contracts
  description: Stops a commit that breaks a data contract by accident.
  language: golang
  entry: contractbot check --staged
  # A commit that only deletes a contract has no file names to pass, and must be checked all the same.
  always_run: true
  pass_filenames: false
