version: 2
project_name: plugrack

before:
  hooks:
    - mkdir -p .release/completions .release/man
    - sh -c 'for shell in bash zsh fish; do go run . completion $shell > .release/completions/plugrack.$shell || exit; done'
    - sh -c 'go run . man > .release/man/plugrack.1 && gzip -9nf .release/man/plugrack.1'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - docs/*
      - { src: .release/completions/*, dst: completions, strip_parent: true }
      - { src: .release/man/*, dst: man, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    description: A terminal plugin manager for AI coding agents
    maintainer: The plugrack authors
    license: MIT
    section: devel
    file_name_template: "{{ .ConventionalFileName }}"
    contents:
      - { src: .release/completions/plugrack.bash, dst: /usr/share/bash-completion/completions/plugrack }
      - { src: .release/completions/plugrack.fish, dst: /usr/share/fish/vendor_completions.d/plugrack.fish }
      - { src: .release/completions/plugrack.zsh, dst: /usr/share/zsh/vendor-completions/_plugrack, packager: deb }
      - { src: .release/completions/plugrack.zsh, dst: /usr/share/zsh/site-functions/_plugrack, packager: rpm }
      - { src: .release/man/plugrack.1.gz, dst: /usr/share/man/man1/plugrack.1.gz }
      - { src: LICENSE, dst: /usr/share/doc/plugrack/copyright }

checksum:
  name_template: checksums.txt

# Named here so that a checkout with no remote can be checked and built.
release:
  github: { owner: plugrack, name: plugrack }
