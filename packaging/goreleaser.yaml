# From the top of the repository:
#
#   goreleaser release --config packaging/goreleaser.yaml --snapshot --clean
#
# The Linux builds use cgo, for onnx/ models, and so need both C compilers
# named below. AMD64_ONLY=1 builds for Linux on amd64 alone. Build on Debian 12:
# the binaries need the build machine's glibc, which the .deb's dependencies state.
version: 2
project_name: gatebot

before:
  hooks:
    - packaging/completions.sh

builds:
  - &build
    id: amd64
    targets: [linux_amd64]
    env: [CGO_ENABLED=1, CC=x86_64-linux-gnu-gcc]
    main: ./cmd/gatebot
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: arm64
    targets: [linux_arm64]
    env: [CGO_ENABLED=1, CC=aarch64-linux-gnu-gcc]
    skip: '{{ isEnvSet "AMD64_ONLY" }}'
  - <<: *build
    id: portable
    targets: [darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    skip: '{{ isEnvSet "AMD64_ONLY" }}'

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    wrap_in_directory: true
    files:
      - LICENSE
      - README*
      - config.toml.example
      - docs
      - examples
      - { src: packaging/completions, dst: completions }
      - packaging/openclaw-plugin/*.json
      - packaging/openclaw-plugin/src

nfpms:
  - ids: [amd64, arm64]
    formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The gatebot authors
    license: MIT
    section: net
    description: |-
      Wakes a group chat's AI assistant only when it is needed
      gatebot sits between Telegram or Discord and an assistant. A small model
      decides whether each message needs a reply, and which agent should get it.
    dependencies: [adduser, ca-certificates, libc6 (>= 2.34), libstdc++6]
    suggests: [python3-pip]
    contents:
      - { src: packaging/gatebot.service, dst: /usr/lib/systemd/system/gatebot.service }
      - { src: packaging/deb/config.toml, dst: /etc/gatebot/config.toml, type: config|noreplace, file_info: { mode: 0640 } }
      - { src: LICENSE, dst: /usr/share/doc/gatebot/copyright }
      - { src: config.toml.example, dst: /usr/share/doc/gatebot/config.toml.example }
      - { src: docs, dst: /usr/share/doc/gatebot/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/gatebot/examples, type: tree }
      - { src: packaging/openclaw-plugin/*.json, dst: /usr/share/gatebot/openclaw-plugin/ }
      - { src: packaging/openclaw-plugin/src, dst: /usr/share/gatebot/openclaw-plugin/src, type: tree }
      - { src: packaging/completions/gatebot.bash, dst: /usr/share/bash-completion/completions/gatebot }
      - { src: packaging/completions/gatebot.zsh, dst: /usr/share/zsh/vendor-completions/_gatebot }
      - { src: packaging/completions/gatebot.fish, dst: /usr/share/fish/vendor_completions.d/gatebot.fish }
    scripts:
      postinstall: packaging/deb/postinst
      preremove: packaging/deb/prerm
      postremove: packaging/deb/postrm

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-dev.{{ .CommitTimestamp }}"
