version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, noctx, revive, rowserrcheck, sqlclosecheck, unconvert, unparam, usestdlibvars]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: unused-parameter
        - name: var-naming
  exclusions:
    rules:
      - linters: [errcheck]
        source: '^\s*defer .*(Close|os\.Remove)\('
      # Conn keeps its prepared statements until it is closed.
      - linters: [sqlclosecheck]
        path: store/conn.go
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
