version: "2"
linters:
  default: standard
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
