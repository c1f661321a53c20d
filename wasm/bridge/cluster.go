package bridge

import "github.com/kgen-project/kgen/core"

// A fileRequest is about a file of choices, and one of its members. The engine keeps no file between requests.
type fileRequest struct {
	File   core.Input  `json:"file"`
	Member core.Member `json:"member"`
	// Choice and Values are an edit.
	Choice string   `json:"choice"`
	Values []string `json:"values"`
}

func onCluster(answer func(*core.Cluster, core.Member) (any, error)) func(fileRequest) (any, error) {
	return func(r fileRequest) (any, error) {
		cluster, err := core.ReadCluster([]core.Input{r.File}, nil)
		if err != nil {
			return nil, err
		}
		return answer(cluster, r.Member)
	}
}

func readChoices(cluster *core.Cluster, m core.Member) (any, error) {
	return map[string]any{"members": cluster.Members(), "choices": cluster.Choices(m), "origins": cluster.Origins(m)}, nil
}

func previewMember(cluster *core.Cluster, m core.Member) (any, error) { return cluster.Preview(m) }

func archiveMember(cluster *core.Cluster, m core.Member) (any, error) {
	result, err := cluster.Generate(m)
	if err != nil {
		return nil, err
	}
	return core.Archive(result.Files, false), nil
}

func editChoices(r fileRequest) (any, error) {
	content, isShared, err := core.EditChoices(r.File, r.Member, r.Choice, r.Values)
	return map[string]any{"content": content, "isShared": isShared}, err
}

func addPool(r fileRequest) (any, error) { return core.AddPool(r.File, r.Member.Pool) }
