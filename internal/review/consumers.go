package review

import (
	"slices"

	"github.com/contractbot/contractbot/internal/consumers"
	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/tree"
)

// ReadConsumers reads a tree's consumers file. One that is absent is empty.
func ReadConsumers(t *tree.Tree) (consumers.File, *contract.Problem, error) {
	i := slices.IndexFunc(consumers.Paths, t.Has)
	if i < 0 {
		return consumers.File{}, nil, nil
	}
	blob, err := t.Read(consumers.Paths[i])
	if err != nil {
		return consumers.File{}, nil, err
	}
	file, problem := consumers.ParseFile(consumers.Paths[i], blob.Data)
	return file, problem, nil
}
