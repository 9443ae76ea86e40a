package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/contractbot/contractbot/internal/contract"
	"github.com/contractbot/contractbot/internal/format/formats"
	"github.com/contractbot/contractbot/internal/review"
	"github.com/contractbot/contractbot/internal/tree"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Classify the changes between two files or two folders",
		Long: `Classify the changes between two files or two folders, with no settings and no
gates. It exits with 1 if a change is breaking.`,
		Example: "  contractbot diff old/orders.avsc orders.avsc\n  contractbot diff --mode full --format json v1/ v2/",
		Args:    arguments(2, 2),
	}
	format := addFormatFlag(cmd, asGitHub, asSARIF)
	modeName := cmd.Flags().String("mode", "", "judge by this `MODE` and not the contracts' own: backward, forward, full, none, or one with _transitive")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var mode *contract.Mode
		if *modeName != "" {
			parsed, err := contract.ParseMode(*modeName)
			if err != nil {
				return fmt.Errorf("--mode: %w", err)
			}
			mode = &parsed
		}
		before, errBefore := openSide(args[0], args[1])
		after, errAfter := openSide(args[1], args[0])
		if err := errors.Join(errBefore, errAfter); err != nil {
			return err
		}
		if (before.File == "") != (after.File == "") {
			return errors.New("one of OLD and NEW is a file and the other a folder; give two of a kind")
		}
		r, err := review.Diff(before, after, mode)
		if err != nil {
			return err
		}
		if format.value == asGitHub || format.value == asSARIF {
			r.Relocate(before.Locate, after.Locate) // these are matched to files from the working folder
		}
		return printReview(cmd, format.value, r)
	}
	return cmd
}

// openSide opens a file or a folder. A file with no telling name, such as the
// pipe of <(git show …), is taken to be of the same kind as other.
func openSide(path, other string) (review.Side, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return review.Side{}, fmt.Errorf("%s: there is no such file or folder", path)
	} else if err != nil {
		return review.Side{}, err
	}
	within := func(folder string) func(string) string {
		return func(file string) string { return filepath.ToSlash(filepath.Join(folder, file)) }
	}
	if info.IsDir() {
		folder, err := tree.Folder(path, formats.Known.Claims)
		return review.Side{Tree: folder, Locate: within(path)}, err
	}

	folder, name := filepath.Dir(path), filepath.Base(path)
	data, err := readFile(path)
	if err != nil {
		return review.Side{}, err
	}
	if !formats.Known.Claims(name) {
		name = filepath.Base(other)
		return review.Side{Tree: tree.Of(map[string][]byte{name: data}), File: name, Locate: func(string) string { return path }}, nil
	}
	side := review.Side{Tree: tree.Of(map[string][]byte{name: data}), File: name, Locate: within(folder)}
	if formats.Known.LooksAround(name, data) || hasSidecar(path) {
		around, err := surroundings(folder)
		if err != nil {
			return review.Side{}, err
		}
		side.Tree = tree.Overlay(around, side.Tree)
	}
	return side, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, tree.MaxFileSize+1))
}

func hasSidecar(path string) bool {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that can't be listed lends nothing
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.Contains(entry.Name(), ".contract.y") })
}

// surroundings returns the files in a folder and a little below it. The folder
// may be a home or a temporary one, of which the user meant just one file.
func surroundings(folder string) (*tree.Tree, error) {
	const deepest = 4
	return tree.Scan(folder, func(path string, entry fs.DirEntry) (bool, error) {
		if !entry.IsDir() {
			return formats.Known.Claims(path), nil
		}
		return strings.Count(path, "/") < deepest && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules", nil
	})
}
