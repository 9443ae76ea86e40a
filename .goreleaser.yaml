# goreleaser release --snapshot --clean builds everything into dist/, and publishes nothing.
version: 2
project_name: contractbot

env:
  - CGO_ENABLED=0

before:
  hooks:
    - mkdir -p .cache/completions
    - sh -ec 'for shell in bash zsh fish; do go run -trimpath ./cmd/contractbot completion $shell >.cache/completions/contractbot.$shell; done'

builds:
  - &build
    id: linux-amd64
    targets: [linux_amd64]
    main: ./cmd/contractbot
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/contractbot/contractbot/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: others
    targets: [linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    # Each target compiles every dependency afresh.
    skip: '{{ isEnvSet "ONLY_LINUX_AMD64" }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs
      - {src: .cache/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The contractbot maintainers <maintainers@contractbot.invalid>
    section: devel
    description: |-
      reviews changes to data contracts
      A GitHub App and a command line that classify each change to a schema, name
      the consumers that it hits, and block a breaking one until they have had
      notice.
    # The server needs the roots, and only `demo` and `init --hook` need git.
    recommends: [ca-certificates, git]
    contents:
      - {src: .cache/completions/contractbot.bash, dst: /usr/share/bash-completion/completions/contractbot}
      - {src: .cache/completions/contractbot.zsh, dst: /usr/share/zsh/vendor-completions/_contractbot}
      - {src: .cache/completions/contractbot.fish, dst: /usr/share/fish/vendor_completions.d/contractbot.fish}
      - {src: deploy/contractbot.service, dst: /lib/systemd/system/contractbot.service}
      - {src: LICENSE, dst: /usr/share/doc/contractbot/copyright}

snapshot:
  version_template: "{{ incpatch .Version }}-dev"
