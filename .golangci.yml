version: "2"

run:
  build-tags: [browser, interop, onnx]

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    misspell:
      ignore-rules:
        - noth # the start of the word that declines a guess
        - vitaminas # Spanish, in a test
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
