package release

const (
	statementType  = "https://in-toto.io/Statement/v1"
	provenanceType = "https://slsa.dev/provenance/v1"
	buildType      = "urn:mcpdb:build:v1"
	builderID      = "urn:mcpdb:builder"
)

// statement is an in-toto statement of SLSA provenance. It holds no time and no
// path outside the release, so that equal builds have equal signatures.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		Definition buildDefinition `json:"buildDefinition"`
		Run        struct {
			Builder struct {
				ID string `json:"id"`
			} `json:"builder"`
		} `json:"runDetails"`
	} `json:"predicate"`
}

type buildDefinition struct {
	Type     string `json:"buildType"`
	External struct {
		Servers  []string `json:"servers"`
		Target   string   `json:"target"`
		Revision string   `json:"revision,omitzero"`
	} `json:"externalParameters"`
	Internal struct {
		Mcpdb string `json:"mcpdb,omitzero"`
		Go    string `json:"go"`
		CC    string `json:"cc,omitzero"`
	} `json:"internalParameters"`
	Dependencies []resource `json:"resolvedDependencies"`
}

type resource struct {
	Name   string `json:"name"`
	Digest digest `json:"digest"`
}

type digest struct {
	SHA256 string `json:"sha256"`
}

func resourceOf(file File) resource { return resource{file.Path, digest{file.SHA256}} }

// provenance states that subject was built from the runtime and the servers' plans.
func provenance(subject File, build Build, servers []Server, files map[string]File) *statement {
	s := &statement{Type: statementType, Subject: []resource{resourceOf(subject)}, PredicateType: provenanceType}
	s.Predicate.Run.Builder.ID = builderID
	definition := &s.Predicate.Definition
	definition.Type = buildType
	definition.External.Target, definition.External.Revision = build.Target, build.Revision
	definition.Internal.Mcpdb, definition.Internal.Go, definition.Internal.CC = build.Mcpdb, build.Go, build.CC
	definition.Dependencies = []resource{{"mcpdb/runtime", digest{build.Runtime}}}
	for _, server := range servers {
		definition.External.Servers = append(definition.External.Servers, server.Name)
		definition.Dependencies = append(definition.Dependencies, resourceOf(files[server.Plan]))
	}
	return s
}
