version: "3"

vars:
  TOOL: go tool -modfile=tools/go.mod
  # The tag drops gRPC's debug pages, whose templates keep the linker from dropping any unused method.
  BUILD: go build -trimpath -tags grpcnotrace
  ARCHIVES: '{{.ARCHIVES | default "archives"}}'

tasks:
  build:
    desc: Build bin/mcpdb
    cmd: "{{.BUILD}} -o bin/mcpdb ."

  generate:
    desc: Generate the review site's Go from its templ files
    cmd: "{{.TOOL}} templ generate -path site"

  lint:
    desc: Run gofmt, go vet and golangci-lint
    cmds:
      - unformatted=$(gofmt -l .); test -z "$unformatted" || { echo "Run gofmt -w on:" $unformatted; exit 1; }
      - go vet ./...
      - "{{.TOOL}} golangci-lint run ./..."

  test:
    desc: Run every test
    cmd: go test ./... {{.CLI_ARGS}}

  test-oracle:
    desc: Run the live tests against an Oracle Free container; needs Docker
    vars:
      COMPOSE: docker compose -f testdata/oracle/compose.yml
    cmds:
      - defer: "{{.COMPOSE}} down --volumes"
      - "{{.COMPOSE}} run --build --rm tests"

  release:
    desc: Write archives of mcpdb, and their checksums, to archives/
    vars:
      VERSION:
        sh: git describe --tags --always --dirty
      # Reading a live Oracle dictionary needs cgo, which does not cross-compile, so "oracle" is for this machine.
      TARGETS: '{{.TARGETS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 oracle"}}'
    cmds:
      - mkdir -p '{{.ARCHIVES}}' && rm -rf '{{.ARCHIVES}}'/mcpdb_*
      - for: { var: TARGETS }
        task: archive
        vars:
          VERSION: "{{.VERSION}}"
          CGO: '{{if eq .ITEM "oracle"}}1{{else}}0{{end}}'
          TARGET: '{{if eq .ITEM "oracle"}}{{OS}}/{{ARCH}}{{else}}{{.ITEM}}{{end}}'
      - cd '{{.ARCHIVES}}' && shasum -a 256 *.tar.gz > SHA256SUMS

  archive:
    internal: true
    vars:
      NAME: 'mcpdb_{{.VERSION}}_{{replace "/" "_" .TARGET}}{{if eq .CGO "1"}}_oracle{{end}}'
    cmds:
      - CGO_ENABLED={{.CGO}} GOOS={{dir .TARGET}} GOARCH={{base .TARGET}} {{.BUILD}} -ldflags "-s -X mcpdb/cmd.version={{.VERSION}}" -o '{{.ARCHIVES}}'/{{.NAME}}/mcpdb .
      - git archive HEAD README.md CHANGELOG.md CONTRIBUTING.md docs deploy examples | tar -x -C '{{.ARCHIVES}}'/{{.NAME}}
      - cd '{{.ARCHIVES}}' && tar -czf {{.NAME}}.tar.gz {{.NAME}} && rm -r {{.NAME}}

  bench:
    desc: Measure the gateway beside MCP Toolbox; flags go after --
    cmd: go run ./bench {{.CLI_ARGS}}
