version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - intrange
    - makezero
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - usetesting

  settings:
    # The import directions of docs/architecture.md. Tests may reach across, to build their inputs.
    depguard:
      rules:
        fetch:
          files: ["${base-path}/fetch/**", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/marketplace, desc: fetch is the lowest layer }
            - { pkg: github.com/plugrack/plugrack/plugins, desc: fetch is the lowest layer }
        marketplace:
          files: ["${base-path}/marketplace/**", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins, desc: marketplace lies below plugins }
        no-parent-of-plugins:
          files: ["${base-path}/plugins/*/**", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins$, desc: no sub-package imports its parent }
        # These two rules name what is allowed, so a new service is closed to the others until it is added here.
        shared:
          files:
            - "${base-path}/plugins/{activity,diagnostic,example,fault,manifest,toolschema,words}/**"
            - "${base-path}/plugins/internal/**"
            - "!${base-path}/plugins/internal/gateway/**" # it applies the rules of policy
            - "!$test"
          list-mode: lax
          allow:
            - github.com/plugrack/plugrack/plugins/activity
            - github.com/plugrack/plugrack/plugins/diagnostic
            - github.com/plugrack/plugrack/plugins/fault
            - github.com/plugrack/plugrack/plugins/internal
            - github.com/plugrack/plugrack/plugins/manifest
            - github.com/plugrack/plugrack/plugins/toolschema
            - github.com/plugrack/plugrack/plugins/words
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins/, desc: only a service uses a service }
        services:
          files: ["${base-path}/plugins/*/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/plugrack/plugrack/plugins/activity
            - github.com/plugrack/plugrack/plugins/diagnostic
            - github.com/plugrack/plugrack/plugins/fault
            - github.com/plugrack/plugrack/plugins/internal
            - github.com/plugrack/plugrack/plugins/manifest
            - github.com/plugrack/plugrack/plugins/toolschema
            - github.com/plugrack/plugrack/plugins/words
            - github.com/plugrack/plugrack/plugins/agent
            - github.com/plugrack/plugrack/plugins/catalog
            - github.com/plugrack/plugrack/plugins/install
            - github.com/plugrack/plugrack/plugins/migrate/internal
            - github.com/plugrack/plugrack/plugins/policy
            - github.com/plugrack/plugrack/plugins/project
            - github.com/plugrack/plugrack/plugins/report
            - github.com/plugrack/plugrack/plugins/usage/internal
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins/, desc: only the Manager holds that service }
        delivery:
          files: ["${base-path}/plugins/agent/*.go", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins/agent/cost, desc: delivery knows no costs }
            - { pkg: github.com/plugrack/plugrack/plugins/internal/plain, desc: only import reads an agent's own servers }
        # These three read an agent's files or describe its requests. They know the agents, and nothing of the store.
        agent-readers:
          files:
            - "${base-path}/plugins/agent/cost/**"
            - "${base-path}/plugins/migrate/internal/native/**"
            - "${base-path}/plugins/usage/internal/history/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/plugrack/plugrack/plugins/activity
            - github.com/plugrack/plugrack/plugins/agent$
            - github.com/plugrack/plugrack/plugins/internal/alter
            - github.com/plugrack/plugrack/plugins/internal/conffile
            - github.com/plugrack/plugrack/plugins/internal/disk
            - github.com/plugrack/plugrack/plugins/internal/parallel
            - github.com/plugrack/plugrack/plugins/internal/paths
            - github.com/plugrack/plugrack/plugins/internal/plain
            - github.com/plugrack/plugrack/plugins/internal/rawjson
            - github.com/plugrack/plugrack/plugins/internal/selfcopy
            - github.com/plugrack/plugrack/plugins/internal/view
            - github.com/plugrack/plugrack/plugins/manifest
            - github.com/plugrack/plugrack/plugins/words
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins/, desc: a reader of agents needs no more }
        gateway:
          files: ["${base-path}/plugins/internal/gateway/**", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins/agent, desc: of the services it knows only policy }
            - { pkg: github.com/plugrack/plugrack/plugins/catalog, desc: of the services it knows only policy }
            - { pkg: github.com/plugrack/plugrack/plugins/install, desc: of the services it knows only policy }
            - { pkg: github.com/plugrack/plugrack/plugins/project, desc: of the services it knows only policy }
            - { pkg: github.com/plugrack/plugrack/plugins/report, desc: of the services it knows only policy }
        no-parent-of-tui:
          files: ["${base-path}/tui/*/**", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/tui$, desc: no sub-package imports its parent }
        shell:
          files: ["${base-path}/tui/shell/**", "${base-path}/tui/keys/**", "${base-path}/tui/widget/**", "${base-path}/tui/style/**"]
          deny:
            - { pkg: github.com/plugrack/plugrack/plugins, desc: the shell knows no plugin }
            - { pkg: github.com/plugrack/plugrack/marketplace, desc: the shell knows no plugin }
            - { pkg: github.com/plugrack/plugrack/tui/present, desc: the shell knows no plugin }
        no-terminal:
          files: ["${base-path}/plugins/**", "${base-path}/marketplace/**", "${base-path}/fetch/**", "!$test"]
          deny:
            - { pkg: github.com/plugrack/plugrack/tui, desc: only main and tui touch the terminal }
            - { pkg: github.com/charmbracelet, desc: only main and tui touch the terminal }
            - { pkg: github.com/spf13/cobra, desc: only main and tui touch the terminal }
            - { pkg: golang.org/x/term, desc: only main and tui touch the terminal }
        quick-start:
          files: ["$all", "!$test"]
          deny:
            - { pkg: github.com/go-git/go-git/v5$, desc: every command would pay for its init }
            - { pkg: github.com/go-git/go-git/v5/plumbing/transport/ssh, desc: every command would pay for its init }
            - { pkg: github.com/santhosh-tekuri/jsonschema, desc: every command would pay for its init }
            - { pkg: text/template, desc: the linker would keep every exported method; so it would with cobra's templates }
    forbidigo:
      forbid:
        - pattern: ^fmt\.Print(f|ln)?$
          msg: stdout carries JSON and the gateway's protocol; write to the writer you were given
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: context-keys-type
        - name: error-return
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: var-declaration
        - name: var-naming

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [forbidigo]
      - path: plugins/fault/fault\.go$ # its kinds read as fault.Unknown
        linters: [errname]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
