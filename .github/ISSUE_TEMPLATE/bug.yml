name: Something does not work
description: A sandbox does not start, or a program fails in one.
body:
  - type: textarea
    id: what
    attributes:
      label: What did you run, and what happened?
      description: Give the whole scopeshelf command, and say whether the same program works outside.
    validations:
      required: true
  - type: textarea
    id: report
    attributes:
      label: The output of `scopeshelf doctor --report --lang en`
      description: It leaves out secrets and writes ~ for your home. It does name files, so read it first.
      render: text
    validations:
      required: true
  - type: textarea
    id: watch
    attributes:
      label: If a program fails, the output of the same command with `--watch`
      render: text
