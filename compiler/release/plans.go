package release

import (
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

// Plans reads the plan of each server, once it is seen to be the file that the manifest lists.
func (r *Release) Plans() ([]*plan.Plan, error) {
	files := r.Manifest.filesByPath()
	plans := make([]*plan.Plan, len(r.Manifest.Servers))
	for i, server := range r.Manifest.Servers {
		var err error
		if plans[i], err = readPlan(r.Dir, server, files[server.Plan]); err != nil {
			return nil, fmt.Errorf("release %s: %w", r.Dir, err)
		}
	}
	return plans, nil
}

func readPlan(dir string, server Server, listed File) (*plan.Plan, error) {
	text, err := readFile(os.DirFS(dir), server.Plan, maxContentBytes)
	if err != nil {
		return nil, err
	}
	if describe(server.Plan, text) != listed {
		return nil, fmt.Errorf("%q differs from the manifest; %s", server.Plan, rebuildHint)
	}
	var head struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(text, &head) == nil && head.Format > plan.Format {
		return nil, fmt.Errorf("%q has format %d, and this mcpdb reads up to %d; %w", server.Plan, head.Format, plan.Format, errNewerFormat)
	}
	// To pass over a member would be to leave out something that the server does.
	var p plan.Plan
	if err := json.Unmarshal(text, &p, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("%q is not a plan that this mcpdb can read (%w); if a later one wrote it, %w", server.Plan, err, errNewerFormat)
	}
	if p.Server == nil || p.Server.Name != server.Name ||
		!slices.EqualFunc(p.Server.Tools, server.Tools, func(t *tool.Tool, name string) bool { return t != nil && t.Name == name }) {
		return nil, fmt.Errorf("%q is not the plan of the manifest's server %q; %s", server.Plan, server.Name, rebuildHint)
	}
	return &p, nil
}
