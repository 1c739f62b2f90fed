version: "2"
linters:
  default: standard
  disable:
    - govet # .ci/run runs go vet itself
  enable:
    - misspell
    - unconvert
    - wastedassign
  settings:
    misspell:
      ignore-rules:
        - rela # an ELF section
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
